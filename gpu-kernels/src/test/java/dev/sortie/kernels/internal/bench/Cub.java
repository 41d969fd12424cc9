package dev.sortie.kernels.internal.bench;

import dev.sortie.kernels.Buffer;

/**
 * CUB on device addresses, through peer.cu. Values have 32 bits, and an integer key is unsigned.
 */
final class Cub {
  /** In the order of Fill in peer.cu. */
  enum Fill {
    RANDOM,
    ZIPF,
    AND_OF_THREE,
    SHARED_PREFIX,
    ASCENDING,
    POSITIONS,
    NORMAL,
    TIMESTAMPS,
    REPEATED
  }

  private Cub() {}

  @SuppressWarnings("EnumOrdinal") // The order is the native code's.
  static void fill(Buffer<?> keys, int width, Fill fill, int seed, long mask) {
    fill(keys.address(), width, (int) keys.length(), fill.ordinal(), seed, mask);
  }

  private static native void fill(long keys, int width, int count, int fill, int seed, long mask);

  /** Of 64-bit words. */
  static native void gather(long from, long rows, long to, int count);

  static native boolean differ(long a, long b, long bytes);

  /** By the low bits. The values are 0 for keys alone. */
  static native void sort(
      long keys,
      int width,
      boolean isFloat,
      long keysOut,
      long values,
      long valuesOut,
      int count,
      int bits);

  /** The k smallest of 64-bit keys, with their positions, in any order. */
  static native void smallestPairs(long keys, long keysOut, long positionsOut, int count, int k);

  /** Of 64-bit keys. */
  static native void mergeHalves(long keys, long keysOut, long values, long valuesOut, int count);

  /** Of 32-bit keys. */
  static native void sortSegments(
      long keys, long keysOut, long values, long valuesOut, int count, long offsets, int segments);
}
