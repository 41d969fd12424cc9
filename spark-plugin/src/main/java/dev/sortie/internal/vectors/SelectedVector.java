package dev.sortie.internal.vectors;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Some rows of another vector, which it does not own and never closes. */
public final class SelectedVector extends ColumnVector {
  private static final int SPARSE = 32;

  final ColumnVector whole;

  /** In ascending order. */
  final int[] rows;

  private final int count;
  private final Map<Integer, ColumnVector> children = new HashMap<>();

  public SelectedVector(ColumnVector whole, int[] rows, int count) {
    super(whole.dataType());
    this.whole = whole;
    this.rows = rows;
    this.count = count;
  }

  /** So few of a batch's rows had better go on as rows, which are gathered into larger batches. */
  public static boolean isSparse(int selectedRows, int allRows) {
    return selectedRows < allRows / SPARSE;
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    int nulls = 0;
    for (int row = 0; row < count; row++) {
      nulls += isNullAt(row) ? 1 : 0;
    }
    return nulls;
  }

  @Override
  public boolean isNullAt(int row) {
    return whole.isNullAt(rows[row]);
  }

  @Override
  public boolean getBoolean(int row) {
    return whole.getBoolean(rows[row]);
  }

  @Override
  public byte getByte(int row) {
    return whole.getByte(rows[row]);
  }

  @Override
  public short getShort(int row) {
    return whole.getShort(rows[row]);
  }

  @Override
  public int getInt(int row) {
    return whole.getInt(rows[row]);
  }

  @Override
  public long getLong(int row) {
    return whole.getLong(rows[row]);
  }

  @Override
  public float getFloat(int row) {
    return whole.getFloat(rows[row]);
  }

  @Override
  public double getDouble(int row) {
    return whole.getDouble(rows[row]);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return whole.getUTF8String(rows[row]);
  }

  @Override
  public byte[] getBinary(int row) {
    return whole.getBinary(rows[row]);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return whole.getArray(rows[row]);
  }

  @Override
  public ColumnarMap getMap(int row) {
    return whole.getMap(rows[row]);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return whole.getDecimal(rows[row], precision, scale);
  }

  @Override
  public ColumnVector getChild(int field) {
    return children.computeIfAbsent(
        field, unused -> new SelectedVector(whole.getChild(field), rows, count));
  }
}
