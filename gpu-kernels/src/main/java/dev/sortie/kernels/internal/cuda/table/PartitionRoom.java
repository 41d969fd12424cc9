package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.table.PartitionJob;
import java.util.List;

/**
 * What a call reserves for its blocks. Only the device finds out how many there are and what they
 * take, so this starts as a forecast.
 */
record PartitionRoom(long blocks, long encodedBytes) {
  /** Ids and the order, and then either the sort of the ids or the rows' sizes. */
  private static final int ROW_BYTES = 21;

  /** These two are the sizes of BlockCut and ColumnPlan in encode.cuh. */
  static final int CUT_BYTES = 32;

  static final int PLAN_BYTES = 40;

  /** The most that a column takes in a block beyond its values and what it repeats. */
  private static final int COLUMN_HEADER_BYTES = 24;

  static PartitionRoom forecast(PartitionJob job, List<ColumnCoding> codings) {
    int rows = job.table().rows();
    long rowBytes =
        (long) rows * job.schema().leastRowBytes()
            + codings.stream().mapToLong(ColumnCoding::binaryBytes).sum();
    long blocks = blocks(rows, rowBytes, job.rule().partitions(), job.maxBlockRows());
    return new PartitionRoom(
        blocks,
        headerBytes(blocks, codings.size())
            + codings.stream().mapToLong(coding -> coding.encodedBytes(blocks)).sum());
  }

  /** From the totals alone, for blocks that are limited by their bytes and repeat little. */
  static PartitionRoom forecast(
      int rows, int columns, long tableBytes, long rowBytes, int partitions) {
    long larger = Math.max(tableBytes, rowBytes);
    long blocks = blocks(rows, larger, partitions, Block.MAX_ROWS);
    return new PartitionRoom(blocks, headerBytes(blocks, columns) + larger + larger / 4);
  }

  /** Blocks that their bytes limit are seldom less than half full, but for a partition's last. */
  private static long blocks(int rows, long rowBytes, int partitions, int maxBlockRows) {
    long full = rows / Math.min(maxBlockRows, Block.MAX_ROWS) + 2 * rowBytes / Block.MAX_ROW_BYTES;
    return Math.min(rows, partitions + full);
  }

  private static long headerBytes(long blocks, int columns) {
    return blocks * (Block.HEADER_BYTES + (long) COLUMN_HEADER_BYTES * columns);
  }

  /** All that a call takes beside its input. */
  long deviceBytes(int rows, int columns, int partitions) {
    return (long) ROW_BYTES * rows
        + (long) Integer.BYTES * partitions
        + blocks * (CUT_BYTES + (long) PLAN_BYTES * columns)
        + encodedBytes
        + CudaBackend.FIXED_BYTES;
  }
}
