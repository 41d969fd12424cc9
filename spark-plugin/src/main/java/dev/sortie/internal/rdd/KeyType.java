package dev.sortie.internal.rdd;

import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * The classes of key that a pair RDD may have. Each goes into a row's first field as a long or as
 * bytes, which sort in the key's natural order and give the key back.
 */
public enum KeyType implements Comparator<Object> {
  BYTE(Byte.class),
  SHORT(Short.class),
  INT(Integer.class),
  LONG(Long.class),
  FLOAT(Float.class),
  DOUBLE(Double.class),
  /** Big-endian UTF-16 units, unpaired surrogates included. */
  STRING(String.class),
  BYTES(byte[].class);

  private final Class<?> boxed;

  KeyType(Class<?> boxed) {
    this.boxed = boxed;
  }

  /** Takes a primitive class too, which is what Scala's {@code classOf[Long]} gives. */
  public static KeyType of(Class<?> keyClass) {
    Class<?> wanted = MethodType.methodType(keyClass).wrap().returnType();
    return Stream.of(values())
        .filter(type -> type.boxed == wanted)
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "Sortie sorts keys of the classes %s, not %s"
                        .formatted(
                            Stream.of(values()).map(type -> type.boxed.getSimpleName()).toList(),
                            keyClass.getTypeName())));
  }

  DataType column() {
    return this == STRING || this == BYTES ? DataTypes.BinaryType : DataTypes.LongType;
  }

  void write(@Nullable Object key, UnsafeRowWriter row) {
    if (key == null || !boxed.isInstance(key)) {
      throw new IllegalArgumentException(
          "Each key must be a %s, but one is %s"
              .formatted(
                  boxed.getTypeName(), key == null ? "null" : "a " + key.getClass().getTypeName()));
    }
    switch (this) {
      case BYTE, SHORT, INT, LONG -> row.write(0, ((Number) key).longValue());
      case FLOAT -> row.write(0, (long) flipped(Float.floatToIntBits((Float) key)));
      case DOUBLE -> row.write(0, flipped(Double.doubleToLongBits((Double) key)));
      case STRING -> {
        ByteBuffer units = ByteBuffer.allocate(Character.BYTES * ((String) key).length());
        units.asCharBuffer().put((String) key);
        row.write(0, units.array());
      }
      case BYTES -> row.write(0, (byte[]) key);
    }
  }

  Object read(InternalRow row) {
    return switch (this) {
      case BYTE -> (byte) row.getLong(0);
      case SHORT -> (short) row.getLong(0);
      case INT -> (int) row.getLong(0);
      case LONG -> row.getLong(0);
      case FLOAT -> Float.intBitsToFloat(flipped((int) row.getLong(0)));
      case DOUBLE -> Double.longBitsToDouble(flipped(row.getLong(0)));
      case STRING -> ByteBuffer.wrap(row.getBinary(0)).asCharBuffer().toString();
      case BYTES -> row.getBinary(0);
    };
  }

  /** Inverts a negative number's magnitude, so that its bits sort as a signed integer. */
  private static long flipped(long bits) {
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  private static int flipped(int bits) {
    return bits < 0 ? bits ^ Integer.MAX_VALUE : bits;
  }

  @Override
  @SuppressWarnings("unchecked")
  public int compare(Object a, Object b) {
    return this == BYTES
        ? Arrays.compareUnsigned((byte[]) a, (byte[]) b)
        : ((Comparable<Object>) a).compareTo(b);
  }
}
