package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.run.GatheredRows;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.store.BlockStore;
import org.jspecify.annotations.Nullable;

/** The first rows of a merge, a round at a time. The lock of the task's memory guards it. */
final class MergedRows implements OutputRows {
  private final BlockStore store;
  private final RunMerger merger;
  private long unmerged;
  private @Nullable OutputRows round;

  MergedRows(BlockStore store, RunMerger merger, long rows) {
    this.store = store;
    this.merger = merger;
    unmerged = rows;
  }

  @Override
  public boolean hasNext() {
    return unmerged > 0 || (round != null && round.hasNext());
  }

  @Override
  public void next(RowBatch batch) {
    if (round == null || !round.hasNext()) {
      RunMerger.Round next = merger.next();
      int count = (int) Math.min(unmerged, next.to() - next.from());
      unmerged -= count;
      round = new GatheredRows(store, next.run(), next.from(), next.from() + count);
    }
    round.next(batch);
  }

  @Override
  public void close() {
    unmerged = 0;
    if (round != null) {
      round.close();
    }
    merger.close();
  }
}
