package dev.sortie.internal.loading;

import static org.apache.spark.unsafe.Platform.BYTE_ARRAY_OFFSET;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.DictionaryBuilder;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.internal.rows.RowField;
import dev.sortie.internal.rows.RowSourceIterator;
import dev.sortie.internal.vectors.ColumnForm;
import dev.sortie.internal.vectors.SmallCopies;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Collects rows, so that they can be turned into columns in one tight loop for each field. */
public final class RowTransposer {
  /** Rows that take this much stay in the cache while each field is copied. */
  private static final int FULL_BYTES = 160 << 10;

  /** Up to here, a loop over a row's words is quicker than a call to the JVM's copy. */
  private static final int SHORT_BYTES = 32;

  final RowBatch batch = new RowBatch();

  private final RowField[] fields;

  // The batch's, while fields are copied.
  private byte[] data = new byte[0];
  private int[] starts = new int[0];
  private int rows;

  public RowTransposer(int count) {
    fields =
        IntStream.range(0, count).mapToObj(i -> new RowField(i, count)).toArray(RowField[]::new);
  }

  public void add(UnsafeRow row) {
    copy(row, append(row.getSizeInBytes()));
  }

  /** Makes room for a row, and returns its offset from the array. */
  private long append(long bytes) {
    Batch.checkRowBytes(bytes);
    long start = BYTE_ARRAY_OFFSET + (long) batch.bytes();
    batch.list((int) bytes);
    batch.reserve();
    return start;
  }

  private void copy(UnsafeRow row, long to) {
    Object base = row.getBaseObject();
    long from = row.getBaseOffset();
    int bytes = row.getSizeInBytes();
    byte[] array = batch.data();
    if (bytes > SHORT_BYTES) {
      Platform.copyMemory(base, from, array, to, bytes);
      return;
    }
    for (long end = to + bytes; to < end; to += Long.BYTES, from += Long.BYTES) {
      Platform.putLong(array, to, Platform.getLong(base, from));
    }
  }

  /** The row is valid until the next is added. */
  public void point(UnsafeRow row, int index) {
    RowSourceIterator.point(row, batch, index);
  }

  public boolean isFull() {
    return batch.bytes() >= FULL_BYTES;
  }

  public void clear() {
    batch.clear();
  }

  private void open() {
    data = batch.data();
    starts = batch.starts();
    rows = batch.rows();
  }

  void copyField(int index, ColumnForm form, Batch target, int column) {
    open();
    RowField field = fields[index];
    copyValidity(field, target.validity(column));
    switch (form.columnType) {
      case BYTES -> {
        if (!copyIds(field, target, column)) {
          copyVariable(field, target, column);
        }
      }
      case INT128 -> copyWideDecimals(field, target.values(column));
      default -> copyFixed(field, form.columnType.width(), target.values(column));
    }
  }

  private void copyValidity(RowField field, long validity) {

    for (int from = 0; from < rows; from += 64) {
      long nulls = 0;
      for (int i = 0, count = Math.min(64, rows - from); i < count; i++) {
        nulls |= field.nullBit(data, starts[from + i]) << i;
      }
      Platform.putLong(null, validity + (from >>> 3), ~nulls);
    }
  }

  /** Each value overwrites the excess of the one before. */
  private void copyFixed(RowField field, int width, long values) {
    for (int i = 0; i < rows; i++) {
      Platform.putLong(null, values + (long) i * width, field.slot(data, starts[i]));
    }
  }

  /** Returns false if the column has no dictionary, or has just outgrown it. */
  private boolean copyIds(RowField field, Batch target, int column) {
    DictionaryBuilder dictionary = target.dictionary(column);
    if (dictionary == null) {
      return false;
    }
    long ids = target.offsets(column);
    for (int i = 0; i < rows; i++) {
      long slot = field.slot(data, starts[i]);
      int id =
          field.isNull(data, starts[i])
              ? 0
              : dictionary.idOf(data, starts[i] + (int) (slot >>> 32), (int) slot);
      if (id < 0) {
        target.dropDictionary(column);
        return false;
      }
      Platform.putShort(null, ids + 2L * i, (short) id);
    }
    return true;
  }

  private void copyVariable(RowField field, Batch target, int column) {
    long offsets = target.offsets(column);
    int end = 0;
    Platform.putInt(null, offsets, 0);
    for (int i = 0; i < rows; i++) {
      end += field.isNull(data, starts[i]) ? 0 : (int) field.slot(data, starts[i]);
      Platform.putInt(null, offsets + 4L * (i + 1), end);
    }
    target.reserve(column, end);
    long values = target.values(column);
    for (int i = 0, start = 0; i < rows; i++, start = end) {
      end = Platform.getInt(null, offsets + 4L * (i + 1));
      if (end > start) {
        long from = BYTE_ARRAY_OFFSET + starts[i] + (field.slot(data, starts[i]) >>> 32);
        SmallCopies.copyWithExcess(data, from, values + start, end - start);
      }
    }
  }

  /** A row holds the shortest big-endian two's complement. */
  private void copyWideDecimals(RowField field, long values) {
    for (int i = 0; i < rows; i++) {
      long slot = field.isNull(data, starts[i]) ? 0 : field.slot(data, starts[i]);
      ColumnForm.putWideDecimal(
          data, starts[i] + (int) (slot >>> 32), (int) slot, values + 16L * i);
    }
  }
}
