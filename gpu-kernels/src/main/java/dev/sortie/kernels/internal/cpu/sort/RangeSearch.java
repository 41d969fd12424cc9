package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Finds for each row how many bounds are smaller. The top bits of its {@link RangeWords word} look
 * up where to start, a few branch-free steps finish, and only a row whose word equals a bound's is
 * compared in full.
 */
public final class RangeSearch {
  /** With 16 cells to a bound, a cell seldom holds two evenly spread ones. */
  private static final int SURPLUS_CELL_BITS = 4;

  private static final int MAX_CELL_BITS = 15;

  /** With fewer rows than one to this many bounds, encoding the bounds does not pay. */
  private static final int MAX_BOUNDS_PER_ROW = 8;

  private final Table table;
  private final List<KeyColumn> keys;
  private final List<Column> keyColumns;
  private final Table bounds;

  public RangeSearch(Table table, List<KeyColumn> keys, Table bounds) {
    this.table = table;
    this.keys = keys;
    this.keyColumns = keys.stream().map(key -> table.column(key.column())).toList();
    this.bounds = bounds;
  }

  /** Writes a 32-bit partition for each row, given {@link RangeWords#BUFFER_BYTES} to work in. */
  public void findPartitions(long ids, long buffer) {
    if (bounds.rows() == 0 || table.rows() <= bounds.rows() / MAX_BOUNDS_PER_ROW) {
      for (int row = 0; row < table.rows(); row++) {
        Memory.putInt(ids + 4L * row, compareInFull(row, 0, bounds.rows()));
      }
      return;
    }
    RangeWords encoder = new RangeWords(table, keys, bounds, buffer);
    long[] words = new long[CpuKeyField.BLOCK_ROWS];
    int[] found = new int[CpuKeyField.BLOCK_ROWS];
    Index index = new Index(encoder, words);
    for (int from = 0; from < table.rows(); from += words.length) {
      int count = Math.min(words.length, table.rows() - from);
      encoder.encode(keyColumns, from, count, words);
      index.search(words, count, found);
      if (!encoder.exact()) {
        index.settleTies(from, words, count, found);
      }
      store(found, count, ids + 4L * from);
    }
  }

  private static void store(int[] found, int count, long ids) {
    for (int i = 0; i < count; i++) {
      Memory.putInt(ids + 4L * i, found[i]);
    }
  }

  /** The first of the given bounds that is not smaller than the row, or else {@code to}. */
  private int compareInFull(int row, int from, int to) {
    while (from < to) {
      int middle = (from + to) >>> 1;
      int order = 0;
      for (int k = 0; k < keys.size() && order == 0; k++) {
        order = RowOrder.compare(keys.get(k), bounds.column(k), middle, keyColumns.get(k), row);
      }
      if (order < 0) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from;
  }

  /** The bounds' words, laid out for searching. */
  private final class Index {
    /** Followed by enough larger words that no step needs to know where they end. */
    private final long[] boundWords;

    /** For each bound, the next with a larger word. */
    private final int[] tieEnds;

    /** For each value of the top bits, the number of bounds below it. */
    private final int[] cells;

    private final int cellShift;
    private final int firstStep;

    Index(RangeWords encoder, long[] block) {
      int count = bounds.rows();
      boundWords = new long[2 * count + 1];
      Arrays.fill(boundWords, Long.MAX_VALUE);
      for (int from = 0; from < count; from += block.length) {
        int size = Math.min(block.length, count - from);
        encoder.encode(bounds.columns(), from, size, block);
        System.arraycopy(block, 0, boundWords, from, size);
      }
      int cellBits = Math.min(MAX_CELL_BITS, Words.bitLength(count) + SURPLUS_CELL_BITS);
      cellShift = Math.max(0, encoder.bits() - cellBits);
      cells = new int[1 << (encoder.bits() - cellShift)];
      tieEnds = new int[count];
      int fullest = 0;
      for (int i = count - 1; i >= 0; i--) {
        fullest = Math.max(fullest, ++cells[(int) (boundWords[i] >>> cellShift)]);
        tieEnds[i] = boundWords[i] == boundWords[i + 1] ? tieEnds[i + 1] : i + 1;
      }
      CpuRadixSort.countsToStarts(cells, cells.length);
      firstStep = cellShift == 0 ? 0 : Integer.highestOneBit(fullest);
    }

    /** Each step goes over all the rows, so that no load waits for the one before it. */
    void search(long[] words, int count, int[] found) {
      for (int i = 0; i < count; i++) {
        found[i] = cells[(int) (words[i] >>> cellShift)];
      }
      for (int step = firstStep; step > 0; step >>= 1) {
        for (int i = 0; i < count; i++) {
          found[i] += step & (int) ((boundWords[found[i] + step - 1] - words[i]) >> 63);
        }
      }
    }

    void settleTies(int firstRow, long[] words, int count, int[] found) {
      for (int i = 0; i < count; i++) {
        if (boundWords[found[i]] == words[i]) {
          found[i] = compareInFull(firstRow + i, found[i], tieEnds[found[i]]);
        }
      }
    }
  }
}
