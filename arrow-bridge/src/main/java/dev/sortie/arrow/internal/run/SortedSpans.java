package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.kernels.internal.Memory;
import java.util.Arrays;

/** Where a run's rows lie in their pinned blocks, in sorted order. The next run reuses it. */
public final class SortedSpans {
  /** Runs up to this size reuse the same array. */
  private static final int KEPT_SPANS = 1 << 18;

  /** Rows whose cache misses overlap. */
  private static final int AHEAD = 32;

  /** Up to here, a loop is quicker than a call to the JVM's copy. */
  private static final int SHORT_BYTES = 64;

  /** From here, a call for each row costs less than copying it. */
  private static final int WIDE_BYTES = 512;

  private final BlockStore store;
  private long[] own = new long[0];
  private long[] spans = own;
  private RunBlocks run = RunBlocks.NONE;
  private long listed;
  private boolean isInInputOrder;
  private boolean areShort;
  private boolean areWide;

  /** Written only so that the compiler keeps the reads of {@link #touch}. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  SortedSpans(BlockStore store) {
    this.store = store;
  }

  /** Takes so many of the listed spans to the heap, in an order, after which the slab is free. */
  void arrange(RunBlocks blocks, long listed, long order, int count) {
    if (own.length < count) {
      int capacity = Math.max(count, Math.min(KEPT_SPANS, count + count / 4));
      store.reserve(8L * (capacity - own.length));
      own = new long[capacity];
    }
    long[] to = own;
    int moved = 0;
    for (int i = 0; i < count; i++) {
      int row = Memory.getInt(order + 4L * i);
      to[i] = Memory.getLong(listed + 8L * row);
      moved |= row ^ i;
    }
    show(blocks, to);
    this.listed = listed;
    isInInputOrder = moved == 0 && listsNeighbours(count);
  }

  /** Whether the first spans skip no row within a block. */
  private boolean listsNeighbours(int count) {
    for (int i = 1; i < count; i++) {
      if (RunBlocks.block(spans[i]) == RunBlocks.block(spans[i - 1])
          && run.start(spans[i]) != run.start(spans[i - 1]) + length(i - 1)) {
        return false;
      }
    }
    return true;
  }

  private void show(RunBlocks blocks, long[] sorted) {
    run = blocks;
    spans = sorted;
    isInInputOrder = false;
    areShort = run.lengthBound <= SHORT_BYTES;
    // A smaller run is cheap to gather, and would not repay the pages that lending may cost.
    areWide = run.rowBytes >= Math.max(WIDE_BYTES * run.rows, 2L * store.pageBytes());
  }

  /** The first so many, which outlast the next run, until they are {@linkplain #free freed}. */
  SortedSpans copy(int count) {
    store.reserve(8L * count);
    SortedSpans copy = new SortedSpans(store);
    copy.own = copyOfRange(0, count);
    copy.show(run, copy.own);
    return copy;
  }

  /** As {@link #clear}, whatever the array's size. */
  void free() {
    store.reserve(-8L * own.length);
    own = new long[0];
    clear();
  }

  long[] copyOfRange(int from, int to) {
    return Arrays.copyOfRange(spans, from, to);
  }

  /** Lets go of the blocks, and of a large array. It may be called under the store's lock. */
  void clear() {
    run = RunBlocks.NONE;
    if (own.length > KEPT_SPANS) {
      store.reserve(-8L * own.length);
      own = new long[0];
    }
    spans = own;
  }

  int length(int row) {
    return run.length(spans[row]);
  }

  /**
   * Replaces the batch's rows with the first of these, up to about so many bytes, and returns where
   * they end.
   */
  public int read(int from, int to, int mostBytes, RowBatch batch) {
    int most = Math.min(to - from, mostBytes / Long.BYTES + 1);
    int[] starts = batch.startsFor(most);
    int count = 0;
    for (int bytes = 0; count < most && bytes < mostBytes; starts[++count] = bytes) {
      bytes += length(from + count);
    }
    batch.setRows(count);
    copy(from, from + count, batch.reserve(), 0);
    return from + count;
  }

  /** Whether the rows are better lent than copied. */
  boolean areWide() {
    return areWide;
  }

  byte[] array(int row) {
    return run.array(spans[row]);
  }

  void lend(int row, RowBatch batch) {
    batch.borrow(array(row), run.start(spans[row]), length(row));
  }

  /** Shows a row by its place in the input, while the slab is still this run's. */
  public RowBatch unsorted(int row) {
    return run.borrow(Memory.getLong(listed + 8L * row));
  }

  void copy(int from, int to, byte[] out, int at) {
    if (isInInputOrder) {
      copyStretches(from, to, out, at);
      return;
    }

    for (int first = from; first < to; first += AHEAD) {
      int end = Math.min(to, first + AHEAD);
      touch(first, end);
      at = areShort ? gatherShort(first, end, out, at) : gather(first, end, out, at);
    }
  }

  private void copyStretches(int from, int to, byte[] out, int at) {
    while (from < to) {
      long first = spans[from];
      int bytes = 0;
      while (from < to && RunBlocks.block(spans[from]) == RunBlocks.block(first)) {
        bytes += length(from++);
      }
      System.arraycopy(run.array(first), run.start(first), out, at, bytes);
      at += bytes;
    }
  }

  /**
   * Java cannot prefetch, but reads that depend on nothing, in a loop with no branch, do as well.
   */
  private void touch(int from, int to) {
    int sum = 0;
    for (int i = from; i < to; i++) {
      long span = spans[i];
      byte[] array = run.array(span);
      int start = run.start(span);
      int length = run.length(span);
      sum +=
          Memory.getByte(array, start)
              + Memory.getByte(array, start + length / 2)
              + Memory.getByte(array, start + length);
    }
    touched = sum;
  }

  private int gather(int from, int to, byte[] out, int at) {
    for (int i = from; i < to; i++) {
      long span = spans[i];
      System.arraycopy(run.array(span), run.start(span), out, at, run.length(span));
      at += run.length(span);
    }
    return at;
  }

  private int gatherShort(int from, int to, byte[] out, int at) {
    for (int i = from; i < to; i++) {
      long span = spans[i];
      byte[] array = run.array(span);
      int start = run.start(span);
      int length = run.length(span);
      // Not a counted loop, whose set-up would cost more than its few steps.
      for (int end = at + length; at != end; at += 8, start += 8) {
        Memory.putLong(out, at, Memory.getLong(array, start));
      }
    }
    return at;
  }
}
