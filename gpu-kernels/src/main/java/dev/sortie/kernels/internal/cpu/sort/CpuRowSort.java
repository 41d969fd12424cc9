package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.KeyPrefetch;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.List;

/**
 * Orders row numbers by a table's keys: sorts as much of the keys as fits a word beside the row
 * number, and then does the same for each segment that still ties. Rows that tie on every key stay
 * in the order given.
 */
public final class CpuRowSort {
  /** Past this many runs, a merge makes more passes than a sort. */
  private static final int MAX_MERGED_RUNS = 32;

  /** So few rows are compared in less time than it takes to pack them. */
  private static final int MAX_COMPARED_ROWS = 6;

  /** The keys of a segment up to this size are still in the cache from being packed. */
  private static final int MAX_CACHED_ROWS = 4096;

  private final Table table;
  private final List<KeyColumn> keys;
  private final KeyPacker packer;
  private final KeyPrefetch prefetch;
  private final WordSort wordSort;
  private final long words;
  private final long spare;

  /**
   * @param words the row numbers to order, one to a word
   * @param spare as many words again
   */
  public CpuRowSort(Table table, List<KeyColumn> keys, WordSort wordSort, long words, long spare) {
    this.table = table;
    this.keys = keys;
    this.packer = new KeyPacker(table, keys);
    this.prefetch = new KeyPrefetch(table);
    this.wordSort = wordSort;
    this.words = words;
    this.spare = spare;
  }

  /** Orders the words from {@code from} to {@code to}, of which only those before limit matter. */
  public void sort(int from, int to, int limit) {
    sort(from, to, limit, 0, KeyPacker.START);
  }

  /** Orders words that are sorted runs, given where each starts and the last ends. */
  public void merge(int[] starts) {
    int count = starts[starts.length - 1];
    if (starts.length - 1 > MAX_MERGED_RUNS) {
      sort(0, count, count);
    } else if (starts.length > 2) {
      packer.pack(words, spare, count, 0, KeyPacker.START);
      if (packer.low() < 64) {
        RunMerge.merge(words, spare, starts, packer.low());
        int key = packer.key();
        int depth = packer.depth();
        long large = sortSmallTies(0, count, count, count);
        sort((int) (large >>> 32), (int) large, count, key, depth);
      }
    }
  }

  /** Writes the row numbers of some words as 32-bit integers, which may overwrite the words. */
  public void writeOrder(int from, int count, long order) {
    int mask = (int) packer.rowMask();
    for (int i = 0; i < count; i++) {
      Memory.putInt(order + 4L * i, (int) Words.get(words, from + i) & mask);
    }
  }

  private void sort(int from, int to, int limit, int key, int depth) {
    while (to - from > MAX_COMPARED_ROWS) {
      long segment = words + 8L * from;
      int size = to - from;
      packer.pack(segment, spare + 8L * from, size, key, depth);
      int low = packer.low();
      if (low == 64) {
        return;
      }
      int kept = limit < to ? RadixSelect.keepSmallest(segment, size, low, limit - from) : size;
      wordSort.sort(segment, spare + 8L * from, kept, low, 64);
      key = packer.key();
      depth = packer.depth();
      long large = sortSmallTies(from, from + kept, limit, size);
      from = (int) (large >>> 32);
      to = (int) large;
    }
    insertionSort(from, to, key);
  }

  /**
   * Sorts the segments that tie on the bits just packed. One of over half the size is left to the
   * caller's loop, which keeps the recursion logarithmic.
   *
   * @return that segment's start in the high half and its end in the low; 0 if there is none
   */
  private long sortSmallTies(int from, int to, int limit, int size) {
    int key = packer.key();
    if (key == keys.size()) {
      return 0;
    }
    int depth = packer.depth();
    long mask = ~Words.lowBits(packer.low());
    long large = 0;
    int start = Words.nextTie(words, from, to, mask);
    int fetched = size <= MAX_CACHED_ROWS ? to : from;
    while (start < Math.min(to, limit)) {
      int end = Words.endOfTie(words, start, to, mask);
      if (end > fetched && end - start <= MAX_COMPARED_ROWS) {
        fetched = prefetchTies(start, to, mask, key);
      }
      if (end - start > size / 2) {
        large = (long) start << 32 | end;
      } else {
        sort(start, end, limit, key, depth);
      }
      start = Words.nextTie(words, end, to, mask);
    }
    return large;
  }

  /** Returns the end of the words whose tied rows it has fetched. */
  private int prefetchTies(int from, int to, long mask, int key) {
    int end = Math.min(to, from + KeyPrefetch.ROWS);
    int[] rows = prefetch.rows();
    int rowMask = (int) packer.rowMask();
    int count = 0;
    long word = Words.get(words, from);
    int tiesBefore = 0;
    for (int i = from; i < end; i++) {
      long next = Words.get(words, Math.min(i + 1, to - 1));
      int tiesAfter = ((word ^ next) & mask) == 0 ? 1 : 0;
      rows[count] = (int) word & rowMask;
      count += tiesBefore | tiesAfter;
      tiesBefore = tiesAfter;
      word = next;
    }
    prefetch.touch(keys, key, count);
    return end;
  }

  private void insertionSort(int from, int to, int firstKey) {
    long rowMask = packer.rowMask();
    for (int next = from + 1; next < to; next++) {
      long row = Words.get(words, next) & rowMask;
      int at = next;
      for (; at > from; at--) {
        long before = Words.get(words, at - 1) & rowMask;
        if (RowOrder.compareFrom(firstKey, keys, table, (int) before, table, (int) row) <= 0) {
          break;
        }
        Words.put(words, at, before);
      }
      Words.put(words, at, row);
    }
  }
}
