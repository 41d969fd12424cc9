package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Memory;
import java.util.Arrays;

/**
 * A stable radix sort of unsigned 64-bit words by a range of their bits.
 *
 * <p>Passes from the top split the words until a bucket fits the cache. There, passes from the
 * bottom sort just enough leading bits to tell nearly all its words apart, and the few that still
 * tie are sorted again. Every level uses up bits, which bounds the recursion.
 */
public final class CpuRadixSort implements WordSort {
  /** Up to here, counters cost more than they save. */
  private static final int NETWORK_WORDS = 32;

  /** A bucket of this size and its spare fit a second-level cache. */
  private static final int CACHED_WORDS = 1 << 15;

  /** A split aims at buckets of 2 to this power. */
  private static final int BUCKET_BITS = 13;

  private static final int MIN_SPLIT_BITS = 8;
  private static final int MAX_DIGIT_BITS = 11;

  /** Sorting this many more bits than the count has leaves one word in 16 or fewer tied. */
  private static final int SURPLUS_BITS = 5;

  private final NetworkSort networks = NetworkSort.byNetworks();
  private final int[] lowCounts = new int[1 << MAX_DIGIT_BITS];
  private final int[] highCounts = new int[1 << MAX_DIGIT_BITS];

  @Override
  public void sort(long words, long spare, int count, int low, int high) {
    sort(words, spare, words, count, low, high);
  }

  /** Leaves the result in {@code target}, which is either of the two arrays. */
  private void sort(long words, long spare, long target, int count, int low, int high) {
    long mask = Words.lowBits(high) & ~Words.lowBits(low);
    if (count > 1 && count <= NETWORK_WORDS) {
      networks.sortInto(words, target, count, low, high);
    } else if (isSorted(words, count, mask)) {
      move(words, target, count);
    } else if (count <= CACHED_WORDS) {
      sortCached(words, spare, target, count, low, liveHigh(words, count, mask));
    } else {
      split(words, spare, target, count, low, liveHigh(words, count, mask));
    }
  }

  private void split(long words, long spare, long target, int count, int low, int high) {
    int bits =
        high - low <= MAX_DIGIT_BITS
            ? high - low
            : Math.min(
                MAX_DIGIT_BITS, Math.max(MIN_SPLIT_BITS, Words.bitLength(count - 1) - BUCKET_BITS));
    int shift = high - bits;
    int[] ends = new int[1 << bits];
    pass(words, spare, count, shift, bits, ends);
    int from = 0;
    for (int end : ends) {
      long at = 8L * from;
      sort(spare + at, words + at, target + at, end - from, low, shift);
      from = end;
    }
  }

  private void sortCached(long words, long spare, long target, int count, int low, int high) {
    int countBits = Words.bitLength(count - 1);
    int digitBits = Math.min(MAX_DIGIT_BITS, countBits + 1);
    int live = high - low;
    if (live <= digitBits) {
      pass(words, spare, count, low, live, lowCounts);
      move(spare, target, count);
      return;
    }
    int bits = live <= 2 * digitBits ? live : Math.min(2 * digitBits, countBits + SURPLUS_BITS);
    int shift = high - bits;
    twoPasses(words, spare, count, shift, bits);
    if (shift > low) {
      Words.sortTies(this, words, spare, count, low, shift, high);
    }
    move(words, target, count);
  }

  /** Sorts by one digit, and leaves in {@code counts} where each of its values ends. */
  private static void pass(long from, long to, int count, int shift, int bits, int[] counts) {
    int mask = (1 << bits) - 1;
    Arrays.fill(counts, 0, mask + 1, 0);
    for (int i = 0; i < count; i++) {
      counts[(int) (Words.get(from, i) >>> shift) & mask]++;
    }
    scatter(from, to, count, shift, mask, counts);
  }

  /** Sorts in place by two digits, counted in one read. */
  private void twoPasses(long words, long spare, int count, int shift, int bits) {
    int lowBits = bits / 2;
    int lowMask = (1 << lowBits) - 1;
    int highMask = (1 << (bits - lowBits)) - 1;
    int[] lows = lowCounts;
    int[] highs = highCounts;
    Arrays.fill(lows, 0, lowMask + 1, 0);
    Arrays.fill(highs, 0, highMask + 1, 0);
    for (int i = 0; i < count; i++) {
      int digits = (int) (Words.get(words, i) >>> shift);
      lows[digits & lowMask]++;
      highs[(digits >>> lowBits) & highMask]++;
    }
    scatter(words, spare, count, shift, lowMask, lows);
    scatter(spare, words, count, shift + lowBits, highMask, highs);
  }

  private static void scatter(long from, long to, int count, int shift, int mask, int[] counts) {
    countsToStarts(counts, mask + 1);
    for (int i = 0; i < count; i++) {
      long word = Words.get(from, i);
      Words.put(to, counts[(int) (word >>> shift) & mask]++, word);
    }
  }

  static void countsToStarts(int[] counts, int length) {
    int start = 0;
    for (int i = 0; i < length; i++) {
      int count = counts[i];
      counts[i] = start;
      start += count;
    }
  }

  private static boolean isSorted(long words, int count, long mask) {
    for (int i = 1; i < count; i++) {
      if (signed(Words.get(words, i - 1), mask) > signed(Words.get(words, i), mask)) {
        return false;
      }
    }
    return true;
  }

  /** The bit above the highest masked one in which the words differ. */
  private static int liveHigh(long words, int count, long mask) {
    long top = Long.highestOneBit(mask);
    long first = Words.get(words, 0);
    long differences = 0;
    for (int i = 1; i < count && (differences & top) == 0; i++) {
      differences |= Words.get(words, i) ^ first;
    }
    return Words.bitLength(differences & mask);
  }

  /** The masked bits, moved so that a signed comparison orders them as unsigned. */
  private static long signed(long word, long mask) {
    return (word & mask) + Long.MIN_VALUE;
  }

  private static void move(long from, long to, int count) {
    if (from != to && count > 0) {
      Memory.copy(from, to, 8L * count);
    }
  }
}
