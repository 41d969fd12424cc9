package dev.sortie.kernels.internal.cpu.sort;

import java.util.Arrays;

/**
 * Sorts a few words by a fixed pattern of exchanges, which has no branch to mispredict. What it
 * exchanges is a rank: a word's leading live bits above its position, so ties keep their order.
 */
public final class NetworkSort implements WordSort {
  private static final int LARGEST_NETWORK = 64;

  private final boolean bitonic;
  private final long[] held;
  private final long[] ranks;

  private NetworkSort(boolean bitonic, int capacity) {
    this.bitonic = bitonic;
    this.held = new long[capacity];
    this.ranks = new long[capacity];
  }

  public static NetworkSort byNetworks() {
    return new NetworkSort(false, LARGEST_NETWORK);
  }

  public static NetworkSort bitonic(int capacity) {
    return new NetworkSort(true, capacity);
  }

  @Override
  public void sort(long words, long spare, int count, int low, int high) {
    sortInto(words, words, count, low, high);
  }

  /** Leaves the result in {@code target}, which may be the words themselves. */
  void sortInto(long words, long target, int count, int low, int high) {
    long differences = 0;
    for (int i = 0; i < count; i++) {
      held[i] = Words.get(words, i);
      differences |= held[i] ^ held[0];
    }
    int positionBits = Words.bitLength(Math.max(1, count - 1));
    int top = Math.max(low, Words.bitLength(differences & Words.lowBits(high)));
    int shift = Math.max(low, top - (63 - positionBits));
    long mask = Words.lowBits(top - shift);
    for (int i = 0; i < count; i++) {
      ranks[i] = (held[i] >>> shift & mask) << positionBits | i;
    }
    int inputs = 1 << positionBits;
    if (bitonic) {
      sortBitonically(ranks, count);
    } else {
      // No rank equals the padding, as a rank whose position is all ones leaves no room for it.
      Arrays.fill(ranks, count, inputs, Long.MAX_VALUE);
      Networks.sort(ranks, inputs);
    }
    for (int i = 0; i < count; i++) {
      Words.put(target, i, held[(int) ranks[i] & (inputs - 1)]);
    }
    if (shift > low) {
      Words.sortTies(this, target, target, count, low, shift, top);
    }
  }

  /** Every exchange puts the smaller first, so those with a place past the end can be left out. */
  private static void sortBitonically(long[] ranks, int count) {
    for (int half = 1; half < count; half *= 2) {
      exchange(ranks, count, half, 2 * half - 1);
      for (int distance = half / 2; distance > 0; distance /= 2) {
        exchange(ranks, count, distance, distance);
      }
    }
  }

  /** Orders each place that has the given bit with the one that differs from it in the mask. */
  private static void exchange(long[] ranks, int count, int bit, int mask) {
    for (int high = bit; high < count; high = (high + 1) | bit) {
      long excess = ranks[high] - ranks[high ^ mask];
      excess &= excess >> 63;
      ranks[high ^ mask] += excess;
      ranks[high] -= excess;
    }
  }
}
