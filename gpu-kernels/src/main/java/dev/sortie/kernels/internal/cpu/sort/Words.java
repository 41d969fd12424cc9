package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Memory;

/** Native arrays of 64-bit words, and the bit arithmetic on them. */
public final class Words {
  private Words() {}

  public static long get(long words, int index) {
    return Memory.getLong(words + 8L * index);
  }

  public static void put(long words, int index, long word) {
    Memory.putLong(words + 8L * index, word);
  }

  /** The bits needed to write an unsigned value. */
  public static int bitLength(long value) {
    return 64 - Long.numberOfLeadingZeros(value);
  }

  /** A mask of the lowest 0 to 64 bits. */
  public static long lowBits(int bits) {
    return bits == 64 ? -1 : (1L << bits) - 1;
  }

  /** Fills the array with {@code first}, {@code first + 1} and so on. */
  public static void countFrom(int first, long words, int count) {
    for (int i = 0; i < count; i++) {
      put(words, i, first + i);
    }
  }

  /** Finishes a sort by bits {@code low} to {@code high} that has come down to {@code reached}. */
  static void sortTies(
      WordSort sort, long words, long spare, int count, int low, int reached, int high) {
    long sorted = lowBits(high) & ~lowBits(reached);
    int from = nextTie(words, 0, count, sorted);
    while (from < count) {
      int end = endOfTie(words, from, count, sorted);
      sort.sort(words + 8L * from, spare + 8L * from, end - from, low, reached);
      from = nextTie(words, end, count, sorted);
    }
  }

  /** The end of the run of words that agree with the one at {@code from} in the masked bits. */
  static int endOfTie(long words, int from, int count, long mask) {
    long first = get(words, from);
    int end = from + 1;
    while (end < count && ((get(words, end) ^ first) & mask) == 0) {
      end++;
    }
    return end;
  }

  /** The first word, at or after {@code from}, that ties with its successor; else the count. */
  static int nextTie(long words, int from, int count, long mask) {
    for (int i = from; i < count - 1; i++) {
      if (((get(words, i) ^ get(words, i + 1)) & mask) == 0) {
        return i;
      }
    }
    return count;
  }
}
