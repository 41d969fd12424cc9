package dev.sortie.kernels.internal;

import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Random;

/** Every physical type of column. A value is its bytes, and compares as a Java value. */
public enum ValueType {
  INT8(Kind.SIGNED, 1),
  INT16(Kind.SIGNED, 2),
  INT32(Kind.SIGNED, 4),
  INT64(Kind.SIGNED, 8),
  INT128(Kind.SIGNED, 16),
  UINT8(Kind.UNSIGNED, 1),
  UINT16(Kind.UNSIGNED, 2),
  UINT32(Kind.UNSIGNED, 4),
  UINT64(Kind.UNSIGNED, 8),
  FLOAT(Kind.FLOAT, 4),
  DOUBLE(Kind.FLOAT, 8),
  BYTES(Kind.BYTES, Column.VARIABLE);

  public final Kind kind;
  public final int width;

  ValueType(Kind kind, int width) {
    this.kind = kind;
    this.width = width;
  }

  public int compare(byte[] left, byte[] right) {
    return switch (kind) {
      case SIGNED ->
          width == 16 ? big(left).compareTo(big(right)) : Long.compare(signed(left), signed(right));
      case UNSIGNED -> Long.compareUnsigned(bits(left), bits(right));
      case FLOAT -> real(left) == real(right) ? 0 : Double.compare(real(left), real(right));
      case BYTES -> Arrays.compareUnsigned(left, right);
    };
  }

  /** The value nearest in meaning to a number; for bytes, its decimal digits. */
  public byte[] of(long number) {
    return switch (this) {
      case FLOAT -> ofBits(Float.floatToRawIntBits((float) number));
      case DOUBLE -> ofBits(Double.doubleToRawLongBits((double) number));
      case BYTES -> Long.toString(number).getBytes(StandardCharsets.UTF_8);
      default -> ofBits(number);
    };
  }

  public byte[] ofBits(long bits) {
    byte[] wide =
        ByteBuffer.allocate(16)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(bits)
            .putLong(bits >> 63)
            .array();
    return Arrays.copyOf(wide, width);
  }

  public byte[] random(Random random) {
    byte[] value = new byte[this == BYTES ? random.nextInt(1 << random.nextInt(7)) : width];
    random.nextBytes(value);
    return value;
  }

  /** A value at an edge: limits, NaNs, infinities, zeros, or bytes that look like padding. */
  public byte[] extreme(Random random) {
    if (kind == Kind.FLOAT) {
      long infinity = width == 4 ? 0x7f80_0000L : 0x7ff0_0000_0000_0000L;
      long sign = 1L << (8 * width - 1);
      long[] magnitudes = {0, 0, 1, infinity - 1, infinity, infinity + 1, sign - 1, sign - 2};
      return ofBits(
          magnitudes[random.nextInt(magnitudes.length)] | (random.nextBoolean() ? sign : 0));
    }
    byte[] edges = {0, 0, -1, -1, 1, Byte.MAX_VALUE, Byte.MIN_VALUE};
    byte[] value = new byte[this == BYTES ? random.nextInt(20) : width];
    Arrays.fill(value, (byte) -random.nextInt(2));
    for (int at : new int[] {0, 7, 8, value.length - 1}) {
      if (at >= 0 && at < value.length && random.nextBoolean()) {
        value[at] = edges[random.nextInt(edges.length)];
      }
    }
    return value;
  }

  /** The value's bytes as an unsigned number. */
  public static long bits(byte[] value) {
    long bits = 0;
    for (int i = value.length - 1; i >= 0; i--) {
      bits = bits << 8 | (value[i] & 0xff);
    }
    return bits;
  }

  /** The value of a number of up to 64 bits. */
  public double real(byte[] value) {
    return switch (this) {
      case FLOAT -> Float.intBitsToFloat((int) bits(value));
      case DOUBLE -> Double.longBitsToDouble(bits(value));
      case UINT64 -> Double.parseDouble(Long.toUnsignedString(bits(value)));
      default -> (double) (kind == Kind.SIGNED ? signed(value) : bits(value));
    };
  }

  private long signed(byte[] value) {
    return switch (width) {
      case 1 -> (byte) bits(value);
      case 2 -> (short) bits(value);
      case 4 -> (int) bits(value);
      default -> bits(value);
    };
  }

  public static BigInteger big(byte[] value) {
    byte[] bigEndian = new byte[value.length];
    for (int i = 0; i < value.length; i++) {
      bigEndian[i] = value[value.length - 1 - i];
    }
    return new BigInteger(bigEndian);
  }
}
