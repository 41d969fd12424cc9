package dev.sortie.kernels.internal;

import java.util.Arrays;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The ways that test values are spread. */
public enum Shape {
  RANDOM,
  SORTED,
  REVERSED,
  CONSTANT,
  FEW_VALUED,
  /** Of every magnitude, and mostly small. */
  SKEWED,
  /** A narrow range around zero, in steps of four. */
  NARROW,
  /** All but one in a hundred are the same. */
  DUPLICATES,
  /** Alike in their leading bytes, save for a few strays that stretch the range. */
  SHARED_PREFIX,
  EXTREMES;

  public byte[][] values(ValueType type, int count, Random random) {
    byte[][] few = Stream.generate(() -> type.random(random)).limit(5).toArray(byte[][]::new);
    Supplier<byte[]> next =
        switch (this) {
          case RANDOM, SORTED, REVERSED -> () -> type.random(random);
          case CONSTANT -> () -> few[0];
          case FEW_VALUED -> () -> few[random.nextInt(few.length)];
          case SKEWED -> () -> type.of(random.nextLong() >>> random.nextInt(64));
          case NARROW -> () -> type.of(4L * (random.nextInt(600) - 300));
          case DUPLICATES -> () -> random.nextInt(100) == 0 ? type.random(random) : few[0];
          case SHARED_PREFIX ->
              () -> random.nextInt(300) == 0 ? type.random(random) : near(type, few[0], random);
          case EXTREMES -> () -> type.extreme(random);
        };
    byte[][] values = Stream.generate(next).limit(count).toArray(byte[][]::new);
    if (this == SORTED || this == REVERSED) {
      Arrays.sort(values, (a, b) -> this == SORTED ? type.compare(a, b) : type.compare(b, a));
    }
    return values;
  }

  private static byte[] near(ValueType type, byte[] base, Random random) {
    boolean variable = type == ValueType.BYTES;
    byte[] value = Arrays.copyOf(base, base.length + (variable ? random.nextInt(24) : 0));
    int end = variable ? value.length : (value.length + 2) / 3;
    for (int i = variable ? base.length : 0; i < end; i++) {
      value[i] = (byte) random.nextInt(variable ? 3 : 256);
    }
    return value;
  }
}
