package dev.sortie.it;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** A column vector that Sortie has never heard of, as a connector might bring. */
final class BoxedVector extends ColumnVector {
  private final List<?> values;
  private final List<BoxedVector> children = new ArrayList<>();

  BoxedVector(DataType declared, List<?> values) {
    super(declared instanceof UserDefinedType<?> userType ? userType.sqlType() : declared);
    this.values = values;
    if (type instanceof StructType struct) {
      for (int i = 0; i < struct.size(); i++) {
        int ordinal = i;
        DataType field = struct.apply(i).dataType();
        addChild(field, value -> ((InternalRow) value).get(ordinal, field));
      }
    } else if (type.equals(DataTypes.VariantType)) {
      addChild(DataTypes.BinaryType, value -> ((VariantVal) value).getValue());
      addChild(DataTypes.BinaryType, value -> ((VariantVal) value).getMetadata());
    } else if (type.equals(DataTypes.CalendarIntervalType)) {
      addChild(DataTypes.IntegerType, value -> ((CalendarInterval) value).months);
      addChild(DataTypes.IntegerType, value -> ((CalendarInterval) value).days);
      addChild(DataTypes.LongType, value -> ((CalendarInterval) value).microseconds);
    }
  }

  private void addChild(DataType childType, Function<Object, Object> part) {
    children.add(
        new BoxedVector(
            childType, values.stream().map(v -> v == null ? null : part.apply(v)).toList()));
  }

  /** Like Spark's own vectors, gives an arbitrary number for a null. */
  private Number number(int row) {
    return (Number) Objects.requireNonNullElse((Object) values.get(row), 77);
  }

  private static BoxedVector elements(ArrayData array, DataType elementType) {
    List<Object> elements = new ArrayList<>();
    Collections.addAll(elements, array.toObjectArray(elementType));
    return new BoxedVector(elementType, elements);
  }

  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    return Collections.frequency(values, null);
  }

  @Override
  public boolean isNullAt(int row) {
    return values.get(row) == null;
  }

  @Override
  public boolean getBoolean(int row) {
    return !Objects.equals(values.get(row), false);
  }

  @Override
  public byte getByte(int row) {
    return number(row).byteValue();
  }

  @Override
  public short getShort(int row) {
    return number(row).shortValue();
  }

  @Override
  public int getInt(int row) {
    return number(row).intValue();
  }

  @Override
  public long getLong(int row) {
    return number(row).longValue();
  }

  @Override
  public float getFloat(int row) {
    return number(row).floatValue();
  }

  @Override
  public double getDouble(int row) {
    return number(row).doubleValue();
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    return (Decimal) values.get(row);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    return (UTF8String) values.get(row);
  }

  @Override
  public byte[] getBinary(int row) {
    return (byte[]) values.get(row);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return values.get(row) instanceof ArrayData array
        ? new ColumnarArray(
            elements(array, ((ArrayType) type).elementType()), 0, array.numElements())
        : null;
  }

  @Override
  public ColumnarMap getMap(int row) {
    MapType mapType = (MapType) type;
    return values.get(row) instanceof MapData map
        ? new ColumnarMap(
            elements(map.keyArray(), mapType.keyType()),
            elements(map.valueArray(), mapType.valueType()),
            0,
            map.numElements())
        : null;
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children.get(ordinal);
  }
}
