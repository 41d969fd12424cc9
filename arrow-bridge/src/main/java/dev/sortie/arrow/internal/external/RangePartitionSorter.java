package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;

/**
 * Sorts a reducer's range partitions a few at a time, as their rows are asked for. The ranges are
 * in order already, and each is small enough to stay in the cache, however many adaptive execution
 * has coalesced.
 */
public final class RangePartitionSorter implements RowSource {
  /** With fewer bytes of rows, the cost of a call shows. */
  private static final long CPU_BYTES = 512 << 10;

  private static final long GPU_BYTES = 48 << 20;

  private final BlockSequencer blocks;
  private final ExternalSorter sorter;
  private final long slabBytes;

  /** The blocks must come by partition, and no two partitions may tie on all their keys. */
  public RangePartitionSorter(
      OperatorContext context, BlockSequencer blocks, ExternalSorter sorter) {
    this.blocks = blocks;
    this.sorter = sorter;
    slabBytes = context.engine().slabShare();
  }

  @Override
  public boolean hasNext() {
    return blocks.hasNext() || sorter.hasNext();
  }

  @Override
  public void next(RowBatch batch) {
    if (!sorter.hasNext()) {
      sortMore();
    }
    sorter.next(batch);
  }

  /** A GPU's rows should fit the slab, and the last range may take as much as all before it. */
  private void sortMore() {
    long wanted = sorter.hasGpu() ? Math.min(GPU_BYTES, slabBytes * 2 / 5) : CPU_BYTES;
    for (long bytes = 0; blocks.hasNext() && bytes < wanted; ) {
      int partition = blocks.nextPartition();
      while (blocks.hasNext() && blocks.nextPartition() == partition) {
        StoredBlock block = blocks.nextBlock();
        bytes += Math.max(block.rowBytes, block.rows);
        sorter.add(block);
      }
    }
    sorter.finish();
  }
}
