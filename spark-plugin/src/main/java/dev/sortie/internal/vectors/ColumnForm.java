package dev.sortie.internal.vectors;

import dev.sortie.arrow.internal.batch.ColumnType;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.Platform;

/** How the values of a Spark type are held in a column. */
public enum ColumnForm {
  BOOLEAN(ColumnType.INT8),
  BYTE(ColumnType.INT8),
  SHORT(ColumnType.INT16),
  INT(ColumnType.INT32),
  LONG(ColumnType.INT64),
  FLOAT(ColumnType.FLOAT32),
  DOUBLE(ColumnType.FLOAT64),
  /** The unscaled value of a decimal of up to 18 digits. */
  DECIMAL(ColumnType.INT64),
  WIDE_DECIMAL(ColumnType.INT128),
  STRING(ColumnType.BYTES),
  BINARY(ColumnType.BYTES),
  /** Always null. */
  VOID(ColumnType.INT8),
  /** Anything else, as the bytes that it has in an {@link UnsafeRow}, which stand alone. */
  OPAQUE(ColumnType.BYTES);

  public final ColumnType columnType;

  ColumnForm(ColumnType columnType) {
    this.columnType = columnType;
  }

  /** Goes by the Java type that Spark uses, so that its newer types need no mention here. */
  public static ColumnForm of(DataType type) {
    return switch (CodeGenerator.javaType(type)) {
      case "boolean" -> BOOLEAN;
      case "byte" -> BYTE;
      case "short" -> SHORT;
      case "int" -> INT;
      case "long" -> LONG;
      case "float" -> FLOAT;
      case "double" -> DOUBLE;
      case "Decimal" ->
          ((DecimalType) sqlType(type)).precision() <= Decimal.MAX_LONG_DIGITS()
              ? DECIMAL
              : WIDE_DECIMAL;
      case "UTF8String" -> STRING;
      case "byte[]" -> BINARY;
      default -> UnsafeRow.isFixedLength(sqlType(type)) ? VOID : OPAQUE;
    };
  }

  public static DataType sqlType(DataType type) {
    return type instanceof UserDefinedType<?> udt ? sqlType(udt.sqlType()) : type;
  }

  public static List<ColumnType> columnTypes(List<DataType> types) {
    return types.stream().map(type -> of(type).columnType).toList();
  }

  /**
   * Stores a {@link #WIDE_DECIMAL} from a big-endian two's complement, of which no bytes give 0.
   */
  public static void putWideDecimal(byte[] bytes, int from, int length, long to) {
    long low = length == 0 ? 0 : bytes[from] >> 7;
    long high = low;
    for (int at = 0; at < length; at++) {
      high = high << 8 | low >>> 56;
      low = low << 8 | (bytes[from + at] & 0xFF);
    }
    Platform.putLong(null, to, low);
    Platform.putLong(null, to + 8, high);
  }

  /** Whether a value of this type is a number or a string of bytes. */
  public static boolean isFlat(DataType type) {
    return of(type) != OPAQUE;
  }
}
