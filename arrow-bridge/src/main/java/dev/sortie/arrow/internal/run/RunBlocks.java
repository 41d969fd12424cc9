package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.ColumnLookup;
import dev.sortie.kernels.internal.block.StoredColumn;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pinned blocks of a run, in which a span names any row. Spans ascend in input order.
 *
 * <pre>
 * span  | 0 | block: 19 bits | row in it: 14 | start within its rows, in words: 15 | length, in words: 15 |
 * </pre>
 */
final class RunBlocks {
  static final int MAX_BLOCKS = 1 << 19;
  static final RunBlocks NONE = new RunBlocks(List.of(), 0);

  private static final int WORD_COUNT_BITS = 15;
  private static final int ROW_BITS = 14;
  private static final int ROW_SHIFT = 2 * WORD_COUNT_BITS;
  private static final int BLOCK_SHIFT = ROW_SHIFT + ROW_BITS;

  /** As a length, it stands for any longer one, whose row has a block to itself. */
  private static final int MOST_WORDS = (1 << WORD_COUNT_BITS) - 1;

  final List<Block> blocks;
  final long rows;
  final long rowBytes;

  /** No row is longer. */
  final long lengthBound;

  private final int rowColumn;
  private final byte[][] arrays;
  private final int[] firstRows;
  private final ColumnLookup[] @Nullable [] lookups;

  /** Each block has so many columns of keys, and then the rows. */
  RunBlocks(List<Block> blocks, int storedKeys) {
    this.blocks = blocks;
    rowColumn = storedKeys;
    lookups = new ColumnLookup[storedKeys][];
    arrays = new byte[blocks.size()][];
    firstRows = new int[blocks.size()];
    long allRows = 0;
    long allBytes = 0;
    long bound = 0;
    for (int index = 0; index < arrays.length; index++) {
      Block block = blocks.get(index);
      StoredColumn column = block.column(rowColumn);
      arrays[index] = block.array();
      firstRows[index] = column.binary();
      allRows += block.rows();
      allBytes += column.binaryBytes();
      bound = Math.max(bound, (int) column.integers().base() + column.integers().mask());
    }
    rows = allRows;
    rowBytes = allBytes;
    lengthBound = bound;
  }

  /** Writes the spans of one block's rows to native memory, with an int for each to work in. */
  void list(int index, int[] lengths, long to) {
    Block block = blocks.get(index);
    int count = block.rows();
    block.column(rowColumn).integers().unpack(block.array(), count, lengths);
    long place = (long) index << BLOCK_SHIFT;
    for (int i = 0; i < count; i++) {
      long words = Math.min(lengths[i] >>> 3, MOST_WORDS);
      Memory.putLong(to + 8L * i, place | words);
      place += (1L << ROW_SHIFT) + (words << WORD_COUNT_BITS);
    }
  }

  /**
   * Moves the rows of one block so that those of each bucket lie together. From then on only their
   * spans find them.
   *
   * @param spans of all the block's rows, from an index on, which it brings up to date
   * @param buckets each row's, from the same index
   * @param next an int for each bucket and one more, to work in
   * @param copy room for the block's rows
   */
  void regroup(long[] spans, int[] buckets, int from, int[] next, byte[] copy) {
    int index = block(spans[from]);
    int to = from + blocks.get(index).rows();
    Arrays.fill(next, 0);
    for (int i = from; i < to; i++) {
      next[buckets[i] + 1] += (int) spans[i] & MOST_WORDS;
    }
    for (int bucket = 1; bucket < next.length; bucket++) {
      next[bucket] += next[bucket - 1];
    }
    byte[] array = arrays[index];
    int first = firstRows[index];
    System.arraycopy(array, first, copy, 0, blocks.get(index).rowBytes());
    for (int i = from, source = 0; i < to; i++) {
      int words = (int) spans[i] & MOST_WORDS;
      int start = next[buckets[i]];
      next[buckets[i]] = start + words;
      spans[i] = (spans[i] & (-1L << ROW_SHIFT)) | ((long) start << WORD_COUNT_BITS) | words;
      for (int at = first + 8 * start, end = at + 8 * words; at != end; at += 8, source += 8) {
        Memory.putLong(array, at, Memory.getLong(copy, source));
      }
    }
  }

  /** Of a block's first row, or its last. */
  long outerSpan(int index, boolean isLast) {
    Block block = blocks.get(index);
    long row = isLast ? block.rows() - 1L : 0;
    int length = (int) block.column(rowColumn).integers().get(block.array(), (int) row);
    long start = isLast ? ((long) block.rowBytes() - length) >>> 3 : 0;
    return (long) index << BLOCK_SHIFT
        | row << ROW_SHIFT
        | start << WORD_COUNT_BITS
        | Math.min(length >>> 3, MOST_WORDS);
  }

  /** One of the columns of keys, by block. */
  ColumnLookup[] lookups(int storedKey) {
    ColumnLookup[] known = lookups[storedKey];
    if (known == null) {
      known =
          blocks.stream()
              .map(block -> new ColumnLookup(block, storedKey))
              .toArray(ColumnLookup[]::new);
      lookups[storedKey] = known;
    }
    return known;
  }

  /** It must be a number. */
  long lastStoredKey(long span) {
    return lookups(rowColumn - 1)[block(span)].number(row(span));
  }

  static int block(long span) {
    return (int) (span >>> BLOCK_SHIFT);
  }

  /** Its number within its block. */
  static int row(long span) {
    return (int) (span >>> ROW_SHIFT) & ((1 << ROW_BITS) - 1);
  }

  byte[] array(long span) {
    return arrays[block(span)];
  }

  int start(long span) {
    return firstRows[block(span)] + (((int) span >>> WORD_COUNT_BITS & MOST_WORDS) << 3);
  }

  int length(long span) {
    int words = (int) span & MOST_WORDS;
    return words != MOST_WORDS ? words << 3 : blocks.get(block(span)).rowBytes();
  }

  /** A batch of one row, which stays where it is. */
  RowBatch borrow(long span) {
    RowBatch batch = new RowBatch();
    batch.borrow(array(span), start(span), length(span));
    return batch;
  }
}
