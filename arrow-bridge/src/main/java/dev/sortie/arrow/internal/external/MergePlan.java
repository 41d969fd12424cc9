package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.run.RowBlockWriter;
import dev.sortie.arrow.internal.run.RunOrder;
import dev.sortie.arrow.internal.store.StoredBlock;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Cuts sorted runs into blocks so small that a merge's round has room for several from each, and
 * says how many runs one merge can take.
 */
final class MergePlan {
  private static final int MAX_FAN_IN = 128;

  /** With fewer blocks from each run in a round, too many are loaded twice. */
  static final int BLOCKS_PER_RUN = 2;

  private static final long MAX_ROUND_BYTES = 32 << 20;

  /** A round of large rows may take this much, since another level of merging spills them again. */
  private static final long LARGE_ROWS_ROUND_BYTES = 16 << 20;

  private static final long MIN_BLOCK_BYTES = 16 << 10;

  /**
   * A block whose keys leave room takes this much. Each is compressed alone, so repetitive rows in
   * smaller blocks than Spark's 32 KiB would take more disk than Spark's.
   */
  private static final long COMPRESSED_BLOCK_BYTES = 40 << 10;

  /** What a row with one key of 8 bytes takes of the slab. */
  private static final int SLAB_ROW_BYTES = 32;

  final long roundBytes;
  private final RowBlockWriter writer;
  private final long blockBytes;

  MergePlan(RowBlockWriter writer, long slabBytes) {
    this.writer = writer;
    roundBytes = Math.min(MAX_ROUND_BYTES, slabBytes);
    blockBytes = Math.max(MIN_BLOCK_BYTES, roundBytes / (MAX_FAN_IN * BLOCKS_PER_RUN));
  }

  void append(SortedRun run, RunOrder sorted, int from, int to) {
    long keyBytes =
        Math.max(SLAB_ROW_BYTES, sorted.keys().bytes() / Math.max(1, sorted.keys().rows()));
    int mostRows = (int) Math.max(1, blockBytes / keyBytes);
    long mostBytes = Math.max(blockBytes, COMPRESSED_BLOCK_BYTES);
    while (from < to) {
      StoredBlock block = writer.ofSorted(sorted, from, to, mostRows, mostBytes, false);
      from += block.rows;
      run.largestBlockBytes = Math.max(run.largestBlockBytes, block.length);
      run.largestKeyBytes =
          Math.max(
              run.largestKeyBytes, Math.max(block.binaryBytes, (long) SLAB_ROW_BYTES * block.rows));
      run.blocks.add(block);
    }
  }

  /** How many of the first runs can be merged at once. */
  int fanIn(List<SortedRun> runs) {
    return Math.min(
        fanIn(runs, run -> run.largestKeyBytes, roundBytes),
        fanIn(runs, run -> run.largestBlockBytes, Math.max(roundBytes, LARGE_ROWS_ROUND_BYTES)));
  }

  /** The largest block is not counted: a huge row needs its room whatever it is merged with. */
  private static int fanIn(List<SortedRun> runs, ToLongFunction<SortedRun> blockBytes, long room) {
    int most = Math.min(MAX_FAN_IN, runs.size());
    long sum = 0;
    long largest = 0;
    for (int count = 0; count < most; count++) {
      long bytes = blockBytes.applyAsLong(runs.get(count));
      sum += bytes;
      largest = Math.max(largest, bytes);
      if (count >= 2 && sum - largest > room / BLOCKS_PER_RUN) {
        return count;
      }
    }
    return most;
  }
}
