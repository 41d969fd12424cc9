package dev.sortie.kernels.internal.parquet;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;

/** Draws a leaf's values, and says how each {@link Conversion} writes and orders them. */
final class LeafValues {
  private static final long DAY_MICROS = 86_400_000_000L;

  /** As integers, floats and doubles: zeros, extremes, infinities and NaNs of both signs. */
  private static final long[] EDGES = {
    0,
    1,
    -1,
    -1000,
    -1001,
    0x80,
    0x8000,
    0x7fff_ffffL,
    0x8000_0000L,
    0x7f80_0000L,
    0xff80_0000L,
    0x7f80_0001L,
    Long.MIN_VALUE,
    Long.MAX_VALUE,
    0x7ffL << 52,
    0xfffL << 52,
    (0x7ffL << 52) + 1
  };

  private LeafValues() {}

  /** Values that are all new, or come from a pool of any size, singly or in runs. */
  static FieldType any(Conversion conversion, Random random) {
    int width = 1 + random.nextInt(16);
    Function<Random, Object> fresh =
        switch (conversion) {
          case BYTES -> binaries(random);
          case WIDE_DECIMAL -> r -> wideDecimal(width, r);
          case BOOLEAN -> r -> (long) r.nextInt(3);
          default -> numbers(random);
        };
    List<Object> pool =
        Stream.generate(() -> fresh.apply(random))
            .limit(1 + random.nextInt(1 << random.nextInt(10)))
            .toList();
    double freshShare = new double[] {0, 0, 0.05, 1}[random.nextInt(4)];
    int meanRun = new int[] {1, 1, 6, 20, 300}[random.nextInt(5)];
    Object[] last = {pool.get(0)};
    Function<Random, Object> values =
        r -> {
          if (r.nextInt(meanRun) == 0) {
            last[0] =
                r.nextDouble() < freshShare ? fresh.apply(r) : pool.get(r.nextInt(pool.size()));
          }
          return last[0];
        };
    return conversion == Conversion.WIDE_DECIMAL
        ? FieldType.wideDecimal(width, values)
        : FieldType.leaf(conversion, values);
  }

  private static Function<Random, Object> numbers(Random random) {
    double edgeShare = new double[] {0, 0.01, 1}[random.nextInt(3)];
    int shift = random.nextBoolean() ? 0 : random.nextInt(Long.SIZE);
    long signs = random.nextInt(4) == 0 ? 0x8000_0000_8000_0000L : 0;
    return r ->
        r.nextDouble() < edgeShare ? EDGES[r.nextInt(EDGES.length)] : r.nextLong() >> shift | signs;
  }

  private static Function<Random, Object> binaries(Random random) {
    byte[] prefix = new byte[random.nextBoolean() ? 0 : random.nextInt(40)];
    random.nextBytes(prefix);
    int longest = 1 + random.nextInt(1 << random.nextInt(8));
    int letters = random.nextBoolean() ? 3 : 256;
    return r -> {
      byte[] binary = Arrays.copyOf(prefix, r.nextInt(prefix.length + longest + 1));
      for (int i = prefix.length; i < binary.length; i++) {
        binary[i] = (byte) -r.nextInt(letters);
      }
      return binary;
    };
  }

  private static byte[] wideDecimal(int width, Random random) {
    BigInteger number = new BigInteger(random.nextInt(8 * width), random);
    return (random.nextBoolean() ? number : number.not()).toByteArray();
  }

  /** As a bound has it: a boolean takes a byte, and bytes lack their length. */
  static byte[] plain(LeafColumn column, Object value) {
    if (value instanceof byte[] bytes) {
      if (column.conversion() == Conversion.BYTES) {
        return bytes;
      }
      byte[] extended = new byte[column.plainWidth()];
      Arrays.fill(extended, (byte) (bytes[0] >> 7));
      System.arraycopy(bytes, 0, extended, extended.length - bytes.length, bytes.length);
      return extended;
    }
    long number = number(column.conversion(), (Long) value);
    ByteBuffer plain = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
    if (column.conversion() == Conversion.MICROS_TO_INT96) {
      long julian = number + 2_440_588 * DAY_MICROS;
      plain.putLong(julian % DAY_MICROS * 1000).putInt((int) (julian / DAY_MICROS));
    } else {
      plain.putLong(number);
    }
    return Arrays.copyOf(plain.array(), column.plainWidth());
  }

  private static long number(Conversion conversion, long slot) {
    return switch (conversion) {
      case BOOLEAN -> (byte) slot == 0 ? 0 : 1;
      case BYTE_TO_INT -> (byte) slot;
      case SHORT_TO_INT -> (short) slot;
      case INT, LONG_TO_INT -> (int) slot;
      case LONG_TO_THOUSANDS -> Math.floorDiv(slot, 1000);
      case FLOAT -> Float.floatToIntBits(Float.intBitsToFloat((int) slot));
      case DOUBLE -> Double.doubleToLongBits(Double.longBitsToDouble(slot));
      default -> slot;
    };
  }

  static Comparator<Object> order(Conversion conversion) {
    return switch (conversion) {
      case BYTES -> (a, b) -> Arrays.compareUnsigned((byte[]) a, (byte[]) b);
      case WIDE_DECIMAL -> Comparator.comparing(value -> new BigInteger((byte[]) value));
      case FLOAT -> Comparator.comparing(value -> Float.intBitsToFloat(((Long) value).intValue()));
      case DOUBLE -> Comparator.comparing(value -> Double.longBitsToDouble((Long) value));
      default -> Comparator.comparing(value -> number(conversion, (Long) value));
    };
  }
}
