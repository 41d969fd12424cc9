package dev.sortie.internal.bypass;

import dev.sortie.internal.vectors.ColumnForm;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/** Collects the first fields of rows, which are flat, in Spark's vectors. */
final class ComputedVectors {
  private static final int FULL_BYTES = 1 << 20;
  private static final int FIRST_CAPACITY = 64;

  private final ColumnForm[] forms;
  private final OnHeapColumnVector[] vectors;
  private long binaryBytes;

  ComputedVectors(List<DataType> types) {
    forms = types.stream().map(ColumnForm::of).toArray(ColumnForm[]::new);
    vectors =
        types.stream()
            .map(type -> new OnHeapColumnVector(FIRST_CAPACITY, type))
            .toArray(OnHeapColumnVector[]::new);
  }

  void put(int at, InternalRow row) {
    for (int field = 0; field < vectors.length; field++) {
      OnHeapColumnVector vector = vectors[field];
      vector.reserve(at + 1);
      if (row.isNullAt(field)) {
        vector.putNull(at);
        continue;
      }
      switch (forms[field]) {
        case BOOLEAN -> vector.putBoolean(at, row.getBoolean(field));
        case BYTE -> vector.putByte(at, row.getByte(field));
        case SHORT -> vector.putShort(at, row.getShort(field));
        case INT -> vector.putInt(at, row.getInt(field));
        case LONG -> vector.putLong(at, row.getLong(field));
        case FLOAT -> vector.putFloat(at, row.getFloat(field));
        case DOUBLE -> vector.putDouble(at, row.getDouble(field));
        case DECIMAL, WIDE_DECIMAL -> {
          DecimalType type = (DecimalType) vector.dataType();
          vector.putDecimal(
              at, row.getDecimal(field, type.precision(), type.scale()), type.precision());
        }
        case STRING -> putBinary(vector, at, row.getUTF8String(field));
        default -> putBinary(vector, at, UTF8String.fromBytes(row.getBinary(field)));
      }
    }
  }

  private void putBinary(OnHeapColumnVector vector, int at, UTF8String binary) {
    vector.putByteArray(at, binary.getBytes());
    binaryBytes += binary.numBytes();
  }

  boolean isFull() {
    return binaryBytes >= FULL_BYTES;
  }

  ColumnVector vector(int field) {
    return vectors[field];
  }

  void clear() {
    binaryBytes = 0;
    for (OnHeapColumnVector vector : vectors) {
      vector.reset();
    }
  }
}
