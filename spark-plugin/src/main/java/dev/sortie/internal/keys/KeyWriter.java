package dev.sortie.internal.keys;

import dev.sortie.internal.compat.Collations;
import dev.sortie.internal.compat.NanoTimestamps;
import dev.sortie.internal.vectors.ColumnForm;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes a value of Spark's, which is not null, as numbers in Spark's order, until the digest has
 * enough. No value's numbers begin another's of its type, so they can be strung together.
 */
public interface KeyWriter {
  void write(SpecializedGetters from, int index, KeyDigest out);

  /** Whether a column of this type, as it is stored, would sort otherwise than in Spark. */
  static boolean isNeededFor(DataType type) {
    return ColumnForm.of(type) == ColumnForm.OPAQUE
        || (ColumnForm.sqlType(type) instanceof StringType string
            && Collations.collationKey(string).isPresent());
  }

  static boolean canOrder(DataType type) {
    DataType sqlType = ColumnForm.sqlType(type);
    if (sqlType instanceof ArrayType array) {
      return canOrder(array.elementType());
    }
    if (sqlType instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> canOrder(field.dataType()));
    }
    return sqlType instanceof CalendarIntervalType
        || NanoTimestamps.isNanoTimestamp(sqlType)
        || (ColumnForm.of(sqlType) != ColumnForm.OPAQUE && !Collations.hasUnknownOrder(sqlType));
  }

  static KeyWriter of(DataType declared) {
    DataType type = ColumnForm.sqlType(declared);
    return switch (ColumnForm.of(type)) {
      case BOOLEAN -> (from, i, out) -> out.putUnsigned(from.getBoolean(i) ? 1 : 0, 1);
      case BYTE -> (from, i, out) -> out.putSigned(from.getByte(i), 1);
      case SHORT -> (from, i, out) -> out.putSigned(from.getShort(i), 2);
      case INT -> (from, i, out) -> out.putSigned(from.getInt(i), 4);
      case LONG -> (from, i, out) -> out.putSigned(from.getLong(i), 8);
      case FLOAT -> (from, i, out) -> out.putDouble(from.getFloat(i));
      case DOUBLE -> (from, i, out) -> out.putDouble(from.getDouble(i));
      case DECIMAL ->
          ofDecimal((DecimalType) type, (value, out) -> out.putSigned(value.toUnscaledLong(), 8));
      case WIDE_DECIMAL ->
          ofDecimal(
              (DecimalType) type,
              (value, out) -> writeWide(value.toJavaBigDecimal().unscaledValue(), out));
      case STRING -> ofString((StringType) type);
      case BINARY -> (from, i, out) -> out.putBytes(from.getBinary(i));
      case VOID -> (from, i, out) -> {};
      case OPAQUE -> {
        if (type instanceof ArrayType array) {
          yield ofArray(of(array.elementType()));
        }
        if (NanoTimestamps.isNanoTimestamp(type)) {
          yield (from, i, out) -> writeNanoTimestamp(from.get(i, type), out);
        }
        yield type instanceof StructType struct ? ofStruct(struct) : KeyWriter::writeInterval;
      }
    };
  }

  /** A catalog's function may give a value of another scale than its type's. */
  private static KeyWriter ofDecimal(DecimalType type, BiConsumer<Decimal, KeyDigest> unscaled) {
    return (from, i, out) -> {
      Decimal value = from.getDecimal(i, type.precision(), type.scale());
      if (value.scale() == type.scale()) {
        unscaled.accept(value, out);
      } else {
        out.stopAtGuess();
      }
    };
  }

  private static void writeWide(BigInteger unscaled, KeyDigest out) {
    out.putSigned(unscaled.shiftRight(Long.SIZE).longValue(), 8);
    out.putUnsigned(unscaled.longValue(), 8);
  }

  private static KeyWriter ofString(StringType type) {
    return Collations.collationKey(type)
        .<KeyWriter>map(CollatedKeyWriter::new)
        .orElse(KeyWriter::writeString);
  }

  private static void writeString(SpecializedGetters from, int index, KeyDigest out) {
    UTF8String binary = from.getUTF8String(index);
    out.putBytes(binary.getBaseObject(), binary.getBaseOffset(), binary.numBytes());
  }

  private static KeyWriter ofArray(KeyWriter element) {
    return (from, i, out) -> {
      ArrayData array = from.getArray(i);
      for (int at = 0; at < array.numElements() && !out.isPartial(); at++) {
        if (out.member(array.isNullAt(at))) {
          element.write(array, at, out);
        }
      }
      out.endList();
    };
  }

  private static KeyWriter ofStruct(StructType type) {
    List<KeyWriter> fields = Arrays.stream(type.fields()).map(f -> of(f.dataType())).toList();
    return (from, i, out) -> {
      InternalRow struct = from.getStruct(i, fields.size());
      for (int at = 0; at < fields.size() && !out.isPartial(); at++) {
        if (out.member(struct.isNullAt(at))) {
          fields.get(at).write(struct, at, out);
        }
      }
    };
  }

  private static void writeInterval(SpecializedGetters from, int index, KeyDigest out) {
    CalendarInterval interval = from.getInterval(index);
    out.putSigned(interval.months, 4);
    out.putSigned(interval.days, 4);
    out.putSigned(interval.microseconds, 8);
  }

  private static void writeNanoTimestamp(Object value, KeyDigest out) {
    out.putSigned(NanoTimestamps.epochMicros(value), 8);
    out.putSigned(NanoTimestamps.nanosWithinMicro(value), 2);
  }
}
