package dev.sortie.internal.ties;

import static dev.sortie.internal.keys.KeyDigest.WORDS;

import dev.sortie.internal.keys.KeyDigest;
import java.util.Arrays;

/**
 * The digests of some rows, in numbered places, and their stable sort: by the next few bytes in
 * which they differ, beside the place in one word, and then again for those that still tie.
 */
final class Digests {
  static final int BYTES_PER_ROW = Long.BYTES * (WORDS + 1);
  static final int MAX_ROWS = 1 << 22;

  // Above the place in a word. They last when a row's number has taken the word's upper half.
  private static final long TIES_WITH_NEXT = MAX_ROWS;
  private static final long IS_PARTIAL = 2L * MAX_ROWS;

  private static final int LOW_BITS = 24;
  private static final int SORTED_BYTES = Long.BYTES - LOW_BITS / 8;

  private final long[] digests;
  private final long[] words;
  private final int[] differingBytes = new int[SORTED_BYTES];

  Digests(int rows) {
    digests = new long[WORDS * rows];
    words = new long[rows];
  }

  int capacity() {
    return words.length;
  }

  void put(int place, KeyDigest digest) {
    digest.copyTo(digests, WORDS * place);
    words[place] = place;
  }

  /** Sorts some places, and with them the rows that begin at {@code first} for place 0. */
  void sort(int from, int to, int[] rows, int first) {
    sort(from, to);
    for (int i = from; i < to; i++) {
      words[i] = (long) rows[first + place(i)] << 32 | (words[i] & (TIES_WITH_NEXT | IS_PARTIAL));
    }
    for (int i = from; i < to; i++) {
      rows[first + i] = (int) (words[i] >>> 32);
    }
  }

  /** After a sort, where the rows with this one's digest end. */
  int endOfTie(int place) {
    while ((words[place] & TIES_WITH_NEXT) != 0) {
      place++;
    }
    return place + 1;
  }

  /** After a sort, for the first row of a tie. */
  boolean isPartial(int place) {
    return (words[place] & IS_PARTIAL) != 0;
  }

  private int place(int index) {
    return (int) words[index] & (MAX_ROWS - 1);
  }

  private void sort(int from, int to) {
    int count = findDifferingBytes(from, to);
    if (count == 0) {
      words[from] |= KeyDigest.isPartial(digests, WORDS * place(from)) ? IS_PARTIAL : 0;
      for (int i = from; i < to - 1; i++) {
        words[i] |= TIES_WITH_NEXT;
      }
      return;
    }
    for (int i = from; i < to; i++) {
      int place = place(i);
      long bytes = 0;
      for (int b = 0; b < count; b++) {
        int at = differingBytes[b];
        bytes = bytes << 8 | (digests[WORDS * place + (at >>> 3)] >>> (56 - 8 * (at & 7)) & 0xFF);
      }
      words[i] = (bytes << LOW_BITS | place) ^ Long.MIN_VALUE;
    }
    Arrays.sort(words, from, to);
    for (int start = from, end = from + 1; start < to; end++) {
      if (end == to || (words[start] ^ words[end]) >>> LOW_BITS != 0) {
        if (end - start > 1) {
          sort(start, end);
        }
        start = end;
      }
    }
  }

  private int findDifferingBytes(int from, int to) {
    int count = 0;
    for (int word = 0; word < WORDS && count < SORTED_BYTES; word++) {
      long first = digests[WORDS * place(from) + word];
      long differences = 0;
      for (int i = from + 1; i < to; i++) {
        differences |= first ^ digests[WORDS * place(i) + word];
      }
      while (differences != 0 && count < SORTED_BYTES) {
        int at = Long.numberOfLeadingZeros(differences) >>> 3;
        differingBytes[count++] = Long.BYTES * word + at;
        differences &= ~(0xFFL << (56 - 8 * at));
      }
    }
    return count;
  }
}
