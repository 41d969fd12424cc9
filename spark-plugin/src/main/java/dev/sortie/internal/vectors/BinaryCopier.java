package dev.sortie.internal.vectors;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.DictionaryBuilder;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Copies a column of strings, binaries or nested values from Spark's vectors into a batch: as ids
 * while it has few values, and otherwise in the largest pieces that it can.
 */
final class BinaryCopier {
  private final Batch batch;
  private final int column;
  private final RowsToCopy rows;
  private final boolean isString;
  private final @Nullable NestedValues nested;
  private final VectorDictionary decoded = new VectorDictionary();

  BinaryCopier(Batch batch, int column, RowsToCopy rows, DataType type) {
    this.rows = rows;
    this.batch = batch;
    this.column = column;
    isString = ColumnForm.of(type) == ColumnForm.STRING;
    nested = ColumnForm.isFlat(type) ? null : new NestedValues(type);
  }

  /**
   * Returns how many rows it copied: fewer than {@code count} once their bytes pass {@code
   * maxBytes}.
   */
  int copy(ColumnVector vector, int count, int maxBytes) {
    if (nested != null) {
      nested.open(vector, rows.startAtFirst());
    }
    WritableColumnVector own =
        nested == null && VectorCopier.isSparksOwn(vector) ? (WritableColumnVector) vector : null;
    boolean isEncoded = own != null && own.hasDictionary();
    DictionaryBuilder dictionary = batch.dictionary(column);
    decoded.open(rows.startAtFirst(), dictionary != null);
    if (dictionary != null) {
      if ((own != null && isEncoded)
          ? translateIds(own, count, dictionary)
          : findIds(vector, isString || own != null, count, dictionary)) {
        return count;
      }
      batch.dropDictionary(column);
      decoded.open(false, false);
    }
    Platform.putInt(null, batch.offsets(column), 0);
    if (own == null) {
      return oneByOne(vector, isString, count, maxBytes);
    }
    return isEncoded ? expand(own, count, maxBytes) : inBulk(own, count, maxBytes);
  }

  private UTF8String value(ColumnVector vector, boolean asString, int row) {
    if (nested != null) {
      return nested.get(row);
    }
    return asString ? vector.getUTF8String(row) : UTF8String.fromBytes(vector.getBinary(row));
  }

  private boolean findIds(
      ColumnVector vector, boolean asString, int count, DictionaryBuilder dictionary) {
    long to = batch.offsets(column);
    for (int i = 0; i < count; i++) {
      int id =
          vector.isNullAt(rows.at(i))
              ? 0
              : VectorDictionary.idOf(value(vector, asString, rows.at(i)), dictionary);
      if (id < 0) {
        return false;
      }
      Platform.putShort(null, to + 2L * i, (short) id);
    }
    return true;
  }

  private boolean translateIds(
      WritableColumnVector vector, int count, DictionaryBuilder dictionary) {
    WritableColumnVector theirs = vector.getDictionaryIds();
    long to = batch.offsets(column);
    for (int i = 0; i < count; i++) {
      int row = rows.at(i);
      int id =
          vector.isNullAt(row)
              ? 0
              : decoded.translate(theirs.getDictId(row), vector, row, dictionary);
      if (id < 0) {
        return false;
      }
      Platform.putShort(null, to + 2L * i, (short) id);
    }
    return true;
  }

  /** Spark's own vectors keep their values in one array, and nearly always one after another. */
  private int inBulk(WritableColumnVector vector, int count, int maxBytes) {
    long offsets = batch.offsets(column);
    int firstWithValue = -1;
    int origin = 0;
    int gaps = 0;
    int end = 0;
    int row = 0;
    for (; row < count && end < maxBytes; row++) {
      int length = vector.isNullAt(rows.at(row)) ? 0 : vector.getArrayLength(rows.at(row));
      if (length > 0) {
        if (firstWithValue < 0) {
          firstWithValue = rows.at(row);
          origin = vector.getArrayOffset(firstWithValue);
        }
        Batch.checkRowBytes(length);
        gaps |= vector.getArrayOffset(rows.at(row)) - origin - end;
        end += length;
      }
      Platform.putInt(null, offsets + 4L * (row + 1), end);
    }
    if (end > 0) {
      copyValues(vector, row, firstWithValue, gaps == 0);
    }
    return row;
  }

  private void copyValues(
      WritableColumnVector vector, int count, int firstWithValue, boolean adjacent) {
    long offsets = batch.offsets(column);
    int bytes = Platform.getInt(null, offsets + 4L * count);
    batch.reserve(column, bytes);
    long values = batch.values(column);
    UTF8String first = vector.getUTF8String(firstWithValue);
    Object base = first.getBaseObject();
    if (adjacent) {
      Platform.copyMemory(base, first.getBaseOffset(), null, values, bytes);
      return;
    }
    long origin = first.getBaseOffset() - vector.getArrayOffset(firstWithValue);
    for (int row = 0, start = 0, end; row < count; row++, start = end) {
      end = Platform.getInt(null, offsets + 4L * (row + 1));
      if (end > start) {
        SmallCopies.copy(
            base, origin + vector.getArrayOffset(rows.at(row)), values + start, end - start);
      }
    }
  }

  private int oneByOne(ColumnVector vector, boolean asString, int count, int maxBytes) {
    long offsets = batch.offsets(column);
    long room = batch.reserve(column, 0);
    long values = batch.values(column);
    int end = 0;
    int row = 0;
    for (; row < count && end < maxBytes; row++) {
      if (!vector.isNullAt(rows.at(row))) {
        UTF8String value = value(vector, asString, rows.at(row));
        int length = value.numBytes();
        if (length > room - end) {
          room = batch.reserve(column, (long) end + length);
          values = batch.values(column);
        }
        SmallCopies.copy(value.getBaseObject(), value.getBaseOffset(), values + end, length);
        end += length;
      }
      Platform.putInt(null, offsets + 4L * (row + 1), end);
    }
    return row;
  }

  private int expand(WritableColumnVector vector, int count, int maxBytes) {
    WritableColumnVector theirs = vector.getDictionaryIds();
    long offsets = batch.offsets(column);
    long room = batch.reserve(column, 0);
    long values = batch.values(column);
    int end = 0;
    int row = 0;
    for (; row < count && end < maxBytes; row++) {
      if (!vector.isNullAt(rows.at(row))) {
        long span = decoded.span(theirs.getDictId(rows.at(row)), vector, rows.at(row));
        int length = (int) span;
        if (length > room - end) {
          room = batch.reserve(column, (long) end + length);
          values = batch.values(column);
        }
        SmallCopies.copyWithExcess(decoded.bytes(), span >>> 32, values + end, length);
        end += length;
      }
      Platform.putInt(null, offsets + 4L * (row + 1), end);
    }
    return row;
  }
}
