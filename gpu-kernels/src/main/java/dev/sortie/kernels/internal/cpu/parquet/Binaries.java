package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;

/** Works on short binaries a word at a time. Each method may touch up to 32 bytes too many. */
final class Binaries {
  /** For less, the JVM's copy costs more to call than to run. */
  private static final int LONG_BINARY = 192;

  /** A table, since the JIT may make a branch of a minimum, and lengths are not predictable. */
  private static final long[] FIRST_BYTES = new long[32];

  static {
    for (int count = 1; count <= 16; count++) {
      FIRST_BYTES[count] = -1L >>> (Long.SIZE - Byte.SIZE * Math.min(count, 8));
    }
  }

  private Binaries() {}

  /** Masks so many of a word's bytes, from -8 to 16: none for 0 or less, and all for 8 or more. */
  static long firstBytes(int count) {
    return FIRST_BYTES[count & 31];
  }

  static long totalLength(long[] slots, int from, int to) {
    long total = 0;
    for (int i = from; i < to; i++) {
      total += slots[i] & 0xFFFFFFFFL;
    }
    return total;
  }

  static void putPlain(long binary, int length, byte[] to, int at) {
    Memory.putInt(to, at, length);
    if (length > LONG_BINARY) {
      Memory.copy(binary, to, at + 4, length);
      return;
    }
    long from = binary;
    long end = binary + length;
    int place = at + 4;
    do {
      Memory.putLong(to, place, Memory.getLong(from));
      Memory.putLong(to, place + 8, Memory.getLong(from + 8));
      Memory.putLong(to, place + 16, Memory.getLong(from + 16));
      Memory.putLong(to, place + 24, Memory.getLong(from + 24));
      from += 32;
      place += 32;
    } while (from < end);
  }

  static boolean areEqual(long binary, byte[] other, int at, int length) {
    long differences = 0;
    int left = length;
    for (; left > 16; left -= 16, binary += 16, at += 16) {
      differences |= Memory.getLong(binary) ^ Memory.getLong(other, at);
      differences |= Memory.getLong(binary + 8) ^ Memory.getLong(other, at + 8);
    }
    long low = (Memory.getLong(binary) ^ Memory.getLong(other, at)) & firstBytes(left);
    long high = (Memory.getLong(binary + 8) ^ Memory.getLong(other, at + 8)) & firstBytes(left - 8);
    return (differences | low | high) == 0;
  }

  /** How many of their first bytes two binaries share, up to a limit. */
  static int sharedBytes(byte[] bytes, int a, int b, int limit) {
    for (int i = 0; i < limit; i += 8) {
      long difference = Memory.getLong(bytes, a + i) ^ Memory.getLong(bytes, b + i);
      if (difference != 0) {
        return Math.min(limit, i + (Long.numberOfTrailingZeros(difference) >>> 3));
      }
    }
    return limit;
  }

  /** As unsigned bytes. */
  static int compare(byte[] bytes, int a, int aLength, int b, int bLength) {
    int shorter = Math.min(aLength, bLength);
    int shared = sharedBytes(bytes, a, b, shorter);
    return shared == shorter
        ? aLength - bLength
        : (Memory.getByte(bytes, a + shared) & 0xFF) - (Memory.getByte(bytes, b + shared) & 0xFF);
  }
}
