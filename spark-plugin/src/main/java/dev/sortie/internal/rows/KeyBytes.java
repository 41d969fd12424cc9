package dev.sortie.internal.rows;

import dev.sortie.arrow.internal.Batch;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.CollationFactory;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Writes a collated or nested key as bytes whose unsigned order is Spark's ascending order. No
 * value's bytes are a prefix of another's, so they can be strung together.
 *
 * <pre>
 * integer       big-endian, sign bit flipped:      -1 | 7F FF FF FF |    1 | 80 00 00 01 |
 * float         its bits as such an integer, the rest flipped too if negative; one NaN, one zero
 * wide decimal  | length, counted from 80 away from zero | shortest two's complement |
 * bytes         00 as 00 FF, and then 00 00:       61 00 | 61 00 FF 00 00 |
 * string        the bytes of its collation key
 * interval      | months | days | microseconds |
 * member        null | 01 |, or else | 02 | value |
 * struct        | member | member | ...
 * array         | member | member | ... | 00 |
 * </pre>
 */
final class KeyBytes {
  private final Writer writer;
  private ByteBuffer out = ByteBuffer.allocate(64);

  private interface Writer {
    void write(SpecializedGetters from, int index);
  }

  KeyBytes(DataType type) {
    writer = writer(type);
  }

  /** Whether a column of this type, as it is stored, would sort otherwise than in Spark. */
  static boolean areNeededFor(DataType type) {
    return Storage.of(type) == Storage.OPAQUE
        || (Storage.sqlType(type) instanceof StringType string && !string.supportsBinaryOrdering());
  }

  static boolean canOrder(DataType type) {
    DataType sqlType = Storage.sqlType(type);
    if (sqlType instanceof ArrayType array) {
      return canOrder(array.elementType());
    }
    if (sqlType instanceof StructType struct) {
      return Arrays.stream(struct.fields()).allMatch(field -> canOrder(field.dataType()));
    }
    return sqlType instanceof CalendarIntervalType || Storage.of(sqlType) != Storage.OPAQUE;
  }

  /** Encodes a value that is not null. The result is valid until the next call. */
  ByteBuffer encode(InternalRow row, int field) {
    out.clear();
    writer.write(row, field);
    return out.flip();
  }

  private Writer writer(DataType declared) {
    DataType type = Storage.sqlType(declared);
    return switch (Storage.of(type)) {
      case BOOLEAN -> (from, i) -> putByte(from.getBoolean(i) ? 1 : 0);
      case BYTE -> (from, i) -> putByte(from.getByte(i) ^ 0x80);
      case SHORT -> (from, i) -> room(2).putShort((short) (from.getShort(i) ^ 0x8000));
      case INT -> (from, i) -> putInt(from.getInt(i));
      case LONG -> (from, i) -> putLong(from.getLong(i));
      case FLOAT -> (from, i) -> putDouble(from.getFloat(i));
      case DOUBLE -> (from, i) -> putDouble(from.getDouble(i));
      case DECIMAL, WIDE_DECIMAL -> decimalWriter((DecimalType) type);
      case STRING -> stringWriter((StringType) type);
      case BINARY -> (from, i) -> putBytes(from.getBinary(i));
      case VOID -> (from, i) -> {};
      case OPAQUE -> {
        if (type instanceof ArrayType array) {
          yield arrayWriter(array);
        }
        yield type instanceof StructType struct
            ? structWriter(struct)
            : (from, i) -> putInterval(from.getInterval(i));
      }
    };
  }

  private Writer decimalWriter(DecimalType type) {
    if (Storage.of(type) == Storage.DECIMAL) {
      return (from, i) ->
          putLong(from.getDecimal(i, type.precision(), type.scale()).toUnscaledLong());
    }
    return (from, i) -> {
      var value = from.getDecimal(i, type.precision(), type.scale()).toJavaBigDecimal();
      byte[] digits = value.unscaledValue().toByteArray();
      putByte(digits[0] < 0 ? 0x80 - digits.length : 0x80 + digits.length);
      room(digits.length).put(digits);
    };
  }

  private Writer stringWriter(StringType type) {
    Function<UTF8String, byte[]> key =
        type.supportsBinaryOrdering()
            ? UTF8String::getBytes
            : CollationFactory.fetchCollation(type.collationId()).sortKeyFunction;
    return (from, i) -> putBytes(key.apply(from.getUTF8String(i)));
  }

  private Writer arrayWriter(ArrayType type) {
    Writer element = writer(type.elementType());
    return (from, i) -> {
      ArrayData array = from.getArray(i);
      for (int at = 0; at < array.numElements(); at++) {
        putMember(element, array, at);
      }
      putByte(0);
    };
  }

  private Writer structWriter(StructType type) {
    List<Writer> fields = Arrays.stream(type.fields()).map(f -> writer(f.dataType())).toList();
    return (from, i) -> {
      InternalRow struct = from.getStruct(i, fields.size());
      for (int at = 0; at < fields.size(); at++) {
        putMember(fields.get(at), struct, at);
      }
    };
  }

  private void putMember(Writer member, SpecializedGetters from, int index) {
    boolean isNull = from.isNullAt(index);
    putByte(isNull ? 1 : 2);
    if (!isNull) {
      member.write(from, index);
    }
  }

  private void putInterval(CalendarInterval interval) {
    putInt(interval.months);
    putInt(interval.days);
    putLong(interval.microseconds);
  }

  private void putBytes(byte[] bytes) {
    for (byte b : bytes) {
      putByte(b);
      if (b == 0) {
        putByte(0xFF);
      }
    }
    room(2).putShort((short) 0);
  }

  /** Adding zero turns -0.0 into 0.0, and all NaNs have the same bits here. */
  private void putDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    putLong(bits ^ (bits >> 63 >>> 1));
  }

  private void putLong(long value) {
    room(8).putLong(value ^ Long.MIN_VALUE);
  }

  private void putInt(int value) {
    room(4).putInt(value ^ Integer.MIN_VALUE);
  }

  private void putByte(int value) {
    room(1).put((byte) value);
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      Batch.checkRowBytes(out.position());
      out = ByteBuffer.allocate(2 * out.capacity()).put(out.flip());
    }
    return out;
  }
}
