package dev.sortie.internal.vectors;

import dev.sortie.arrow.internal.batch.Batch;
import java.math.RoundingMode;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/**
 * Copies a column from any of Spark's vectors into a batch. Each type has a loop of its own, so
 * that the JIT compiles it for the one or two vector classes that it sees. A null's value is never
 * read, since its dictionary id can be stale.
 */
public final class VectorCopier {
  private static final byte[] ZERO = {0};

  private final Batch batch;
  private final int column;
  private final DataType type;
  private final ColumnForm form;
  private final RowsToCopy rows = new RowsToCopy();
  private final BinaryCopier binaries;

  public VectorCopier(Batch batch, int column, DataType type) {
    this.batch = batch;
    this.column = column;
    this.type = ColumnForm.sqlType(type);
    form = ColumnForm.of(type);
    binaries = new BinaryCopier(batch, column, rows, type);
  }

  /**
   * Copies rows of a vector to the start of the column.
   *
   * @return how many: fewer than {@code count} once variable-width values pass {@code maxBytes}
   */
  public int copy(ColumnVector input, int from, int count, int maxBytes) {
    ColumnVector vector = rows.open(input, from);
    copyValidity(vector, count, batch.validity(column));
    long to = batch.values(column);
    switch (form) {
      case BOOLEAN -> booleans(vector, count, to);
      case BYTE -> bytes(vector, count, to);
      case SHORT -> shorts(vector, count, to);
      case INT -> ints(vector, count, to);
      case LONG -> longs(vector, count, to);
      case FLOAT -> floats(vector, count, to);
      case DOUBLE -> doubles(vector, count, to);
      case DECIMAL -> decimals(vector, (DecimalType) type, count, to);
      case WIDE_DECIMAL -> wideDecimals(vector, (DecimalType) type, count, to);
      case VOID -> {
        Platform.setMemory(batch.validity(column), (byte) 0, (count + 63) / 64 * 8L);
        Platform.setMemory(to, (byte) 0, count);
      }
      default -> {
        return binaries.copy(vector, count, maxBytes);
      }
    }
    return count;
  }

  static boolean isSparksOwn(ColumnVector vector) {
    return vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector;
  }

  private void copyValidity(ColumnVector vector, int count, long validity) {
    // Other classes of vector may count their nulls anew, or not at all.
    if (isSparksOwn(vector) && !vector.hasNull() && !vector.isNullAt(rows.at(0))) {
      Platform.setMemory(validity, (byte) -1, (count + 63) / 64 * 8L);
      return;
    }
    for (int done = 0; done < count; done += 64) {
      long nulls = 0;
      for (int i = 0, bits = Math.min(64, count - done); i < bits; i++) {
        nulls |= (vector.isNullAt(rows.at(done + i)) ? 1L : 0L) << i;
      }
      Platform.putLong(null, validity + (done >>> 3), ~nulls);
    }
  }

  private void booleans(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putBoolean(null, to + i, !v.isNullAt(rows.at(i)) && v.getBoolean(rows.at(i)));
    }
  }

  private void bytes(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putByte(null, to + i, v.isNullAt(rows.at(i)) ? 0 : v.getByte(rows.at(i)));
    }
  }

  private void shorts(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putShort(null, to + 2L * i, v.isNullAt(rows.at(i)) ? 0 : v.getShort(rows.at(i)));
    }
  }

  private void ints(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putInt(null, to + 4L * i, v.isNullAt(rows.at(i)) ? 0 : v.getInt(rows.at(i)));
    }
  }

  private void longs(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putLong(null, to + 8L * i, v.isNullAt(rows.at(i)) ? 0 : v.getLong(rows.at(i)));
    }
  }

  private void floats(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putFloat(null, to + 4L * i, v.isNullAt(rows.at(i)) ? 0 : v.getFloat(rows.at(i)));
    }
  }

  private void doubles(ColumnVector v, int count, long to) {
    for (int i = 0; i < count; i++) {
      Platform.putDouble(null, to + 8L * i, v.isNullAt(rows.at(i)) ? 0 : v.getDouble(rows.at(i)));
    }
  }

  /** Spark's own vectors hold the unscaled integers, which saves an object a value. */
  private void decimals(ColumnVector v, DecimalType type, int count, long to) {
    if (!isSparksOwn(v)) {
      for (int i = 0; i < count; i++) {
        Decimal value =
            v.isNullAt(rows.at(i))
                ? null
                : v.getDecimal(rows.at(i), type.precision(), type.scale());
        Platform.putLong(null, to + 8L * i, value == null ? 0 : unscaled(value, type));
      }
    } else if (type.precision() > Decimal.MAX_INT_DIGITS()) {
      longs(v, count, to);
    } else {
      for (int i = 0; i < count; i++) {
        Platform.putLong(null, to + 8L * i, v.isNullAt(rows.at(i)) ? 0 : v.getInt(rows.at(i)));
      }
    }
  }

  private void wideDecimals(ColumnVector v, DecimalType type, int count, long to) {
    for (int i = 0; i < count; i++) {
      byte[] bytes = v.isNullAt(rows.at(i)) ? ZERO : bigEndian(v, rows.at(i), type);
      ColumnForm.putWideDecimal(bytes, 0, bytes.length, to + 16L * i);
    }
  }

  /** Spark's own vectors hold just these bytes. */
  private static byte[] bigEndian(ColumnVector v, int row, DecimalType type) {
    return isSparksOwn(v)
        ? v.getBinary(row)
        : v.getDecimal(row, type.precision(), type.scale())
            .toJavaBigDecimal()
            .setScale(type.scale(), RoundingMode.HALF_UP)
            .unscaledValue()
            .toByteArray();
  }

  private static long unscaled(Decimal value, DecimalType type) {
    return value.scale() == type.scale()
        ? value.toUnscaledLong()
        : Decimal.apply(value.toJavaBigDecimal(), type.precision(), type.scale()).toUnscaledLong();
  }
}
