package dev.sortie.internal.boundaries;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.internal.compat.Collations;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.RowField;
import dev.sortie.internal.rows.RowSourceIterator;
import dev.sortie.internal.vectors.ColumnForm;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.jspecify.annotations.Nullable;

/**
 * Marks the rows whose key differs from that of the row before. Spark tells groups apart by their
 * keys' bytes, unless one is collated, and peers by their order.
 */
abstract class KeyChanges {
  final byte mark;

  private KeyChanges(byte mark) {
    this.mark = mark;
  }

  /** Must be shown every batch, in order. */
  abstract void mark(RowBatch batch, byte[] marks);

  static List<KeyChanges> ofGroups(List<Expression> keys, int fields, byte mark) {
    return of(keys, fields, mark, keys.stream().anyMatch(key -> Collations.areIn(key.dataType())));
  }

  static List<KeyChanges> ofPeers(List<Expression> keys, int fields, byte mark) {
    return of(keys, fields, mark, true);
  }

  private static List<KeyChanges> of(
      List<Expression> keys, int fields, byte mark, boolean byOrder) {
    List<KeyChanges> all = new ArrayList<>();
    List<Expression> computed = new ArrayList<>();
    for (Expression key : keys) {
      ofField(key, fields, mark, byOrder).ifPresentOrElse(all::add, () -> computed.add(key));
    }
    if (!computed.isEmpty()) {
      all.add(new OfComputed(computed, fields, mark, byOrder));
    }
    return all;
  }

  private static Optional<KeyChanges> ofField(
      Expression key, int fields, byte mark, boolean byOrder) {
    if (key instanceof KnownFloatingPointNormalized known
        && known.child() instanceof NormalizeNaNAndZero normalized) {
      return ofField(normalized.child(), fields, mark, true);
    }
    if (!(key instanceof BoundReference column)) {
      return Optional.empty();
    }
    RowField field = new RowField(column.ordinal(), fields);
    DataType type = ColumnForm.sqlType(key.dataType());
    if (UnsafeRow.isFixedLength(type)) {
      boolean isFloat = type instanceof FloatType || type instanceof DoubleType;
      return Optional.of(new OfSlot(field, type.defaultSize(), isFloat && byOrder, mark));
    }
    return type instanceof BinaryType
            || type instanceof DecimalType
            || (type instanceof StringType && !Collations.areIn(type))
        ? Optional.of(new OfBytes(field, mark))
        : Optional.empty();
  }

  private static final class OfSlot extends KeyChanges {
    private final RowField field;
    private final int width;
    private final boolean tiesEqualFloats;
    private boolean wasNull;
    private long last;

    OfSlot(RowField field, int width, boolean tiesEqualFloats, byte mark) {
      super(mark);
      this.field = field;
      this.width = width;
      this.tiesEqualFloats = tiesEqualFloats;
    }

    @Override
    void mark(RowBatch batch, byte[] marks) {
      byte[] data = batch.data();
      int[] starts = batch.starts();
      for (int i = 0, rows = batch.rows(); i < rows; i++) {
        boolean isNull = field.isNull(data, starts[i]);
        long value = isNull ? 0 : comparable(field.slot(data, starts[i]));
        marks[i] |= value != last || isNull != wasNull ? mark : 0;
        last = value;
        wasNull = isNull;
      }
    }

    /** Adding zero turns -0.0 into 0.0, and the conversions give all NaNs the same bits. */
    private long comparable(long slot) {
      if (!tiesEqualFloats) {
        return slot << (Long.SIZE - Byte.SIZE * width);
      }
      return width == Float.BYTES
          ? Float.floatToIntBits(0f + Float.intBitsToFloat((int) slot))
          : Double.doubleToLongBits(0d + Double.longBitsToDouble(slot));
    }
  }

  private static final class OfBytes extends KeyChanges {
    private static final int NULL_LENGTH = -1;

    private final RowField field;
    private byte[] last = new byte[0];
    private int lastLength = NULL_LENGTH;

    OfBytes(RowField field, byte mark) {
      super(mark);
      this.field = field;
    }

    @Override
    void mark(RowBatch batch, byte[] marks) {
      byte[] data = batch.data();
      int[] starts = batch.starts();
      byte[] before = last;
      int from = 0;
      for (int i = 0, rows = batch.rows(); i < rows; i++) {
        long slot = field.slot(data, starts[i]);
        int length = field.isNull(data, starts[i]) ? NULL_LENGTH : (int) slot;
        int start = starts[i] + (int) (slot >>> 32);
        if (length != lastLength
            || (length > 0
                && !Arrays.equals(before, from, from + length, data, start, start + length))) {
          marks[i] |= mark;
          before = data;
          from = start;
          lastLength = length;
        }
      }
      if (before != last && lastLength > 0) {
        last = last.length < lastLength ? new byte[lastLength] : last;
        System.arraycopy(before, from, last, 0, lastLength);
      }
    }
  }

  /** Spark's code evaluates and compares these. */
  private static final class OfComputed extends KeyChanges {
    private final UnsafeProjection projection;
    private final @Nullable BaseOrdering ordering;
    private final UnsafeRow row;

    /** It starts with no bytes. */
    private final UnsafeRow last;

    OfComputed(List<Expression> keys, int fields, byte mark, boolean byOrder) {
      super(mark);
      projection = UnsafeProjection.create(Scala.seq(keys));
      List<DataType> types = keys.stream().map(Expression::dataType).toList();
      ordering = byOrder ? RowOrdering.createNaturalAscendingOrdering(Scala.seq(types)) : null;
      row = new UnsafeRow(fields);
      last = UnsafeRow.createFromByteArray(0, keys.size());
    }

    @Override
    void mark(RowBatch batch, byte[] marks) {
      for (int i = 0; i < batch.rows(); i++) {
        RowSourceIterator.point(row, batch, i);
        UnsafeRow values = projection.apply(row);
        if (!values.equals(last)) {
          if (ordering == null
              || last.getSizeInBytes() == 0
              || ordering.compare(last, values) != 0) {
            marks[i] |= mark;
          }
          last.copyFrom(values);
        }
      }
    }
  }
}
