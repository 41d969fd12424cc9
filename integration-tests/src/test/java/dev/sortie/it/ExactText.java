package dev.sortie.it;

import static java.util.stream.Collectors.joining;

import java.util.HexFormat;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/** Prints Spark's internal values so that NaNs, zeros and invalid UTF-8 all stay distinct. */
final class ExactText {
  private ExactText() {}

  static String of(Object value, DataType type) {
    if (value == null) {
      return "null";
    } else if (type instanceof UserDefinedType<?> userType) {
      return of(value, userType.sqlType());
    } else if (type instanceof StructType struct) {
      return IntStream.range(0, struct.size())
          .mapToObj(
              i -> {
                DataType field = struct.apply(i).dataType();
                return of(((InternalRow) value).get(i, field), field);
              })
          .collect(joining(", ", "(", ")"));
    } else if (type instanceof ArrayType array) {
      return elements((ArrayData) value, array.elementType());
    } else if (type instanceof MapType map) {
      MapData entries = (MapData) value;
      return elements(entries.keyArray(), map.keyType())
          + "->"
          + elements(entries.valueArray(), map.valueType());
    }
    return scalar(value);
  }

  private static String scalar(Object value) {
    if (value instanceof Double number && number.isNaN()) {
      return "NaN:" + Long.toHexString(Double.doubleToRawLongBits(number));
    } else if (value instanceof Float number && number.isNaN()) {
      return "NaN:" + Integer.toHexString(Float.floatToRawIntBits(number));
    } else if (value instanceof UTF8String text) {
      return text.isValid() ? "'" + text + "'" : scalar(text.getBytes());
    } else if (value instanceof byte[] bytes) {
      return "x" + HexFormat.of().formatHex(bytes);
    } else if (value instanceof VariantVal variant) {
      return scalar(variant.getValue()) + scalar(variant.getMetadata());
    }
    return value.toString();
  }

  private static String elements(ArrayData array, DataType type) {
    return IntStream.range(0, array.numElements())
        .mapToObj(i -> of(array.get(i, type), type))
        .collect(joining(", ", "[", "]"));
  }
}
