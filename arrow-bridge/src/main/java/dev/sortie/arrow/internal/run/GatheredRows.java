package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.kernels.internal.block.Block;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a run's rows in order, straight from their blocks, or if they are wide, lends them where
 * they lie. If another consumer needs that memory, the rest go to disk. The store's lock guards it.
 */
public final class GatheredRows implements OutputRows {
  /** A reader may still have so many of the rows that it was given last. */
  private static final int HELD_ROWS = 2;

  private final BlockStore store;
  private final StoredRowQueue spilled;
  private final PinnedBlocks pins;
  private final SortedSpans rows;
  private final int first;
  private final int end;

  /** Null once it has run. */
  private @Nullable Runnable releaser;

  private int next;

  /** Gives at least one of the run's rows, and closes it after the last. */
  public GatheredRows(BlockStore store, RunOrder run, int from, int to) {
    this(
        store,
        run.pins(),
        run.rows(),
        from,
        to,
        () -> {
          store.spiller.onLastResort(null);
          run.close();
        });
    store.spiller.onLastResort(this::spill);
  }

  /** For a caller that decides when it spills, and what is released then or after the last row. */
  GatheredRows(
      BlockStore store, PinnedBlocks pins, SortedSpans rows, int from, int to, Runnable releaser) {
    this.store = store;
    this.pins = pins;
    this.rows = rows;
    this.releaser = releaser;
    first = from;
    next = from;
    end = to;
    spilled = new StoredRowQueue(store);
  }

  @Override
  public boolean hasNext() {
    synchronized (store) {
      return releaser != null || spilled.hasNext();
    }
  }

  @Override
  public void next(RowBatch batch) {
    synchronized (store) {
      store.requireOpen();
      if (releaser == null) {
        spilled.next(batch);
        return;
      }
      if (!rows.areWide()) {
        next = rows.read(next, end, BATCH_BYTES, batch);
      } else if (end - next > HELD_ROWS) {
        rows.lend(next++, batch);

      } else {
        // The last are copied, so that a run that is read to its end gives back all its pages.
        next = rows.read(next, next + 1, BATCH_BYTES, batch);
      }
      if (next == end) {
        release();
      }
    }
  }

  private void leaveLentRows() {
    if (releaser != null && rows.areWide()) {
      for (int row = Math.max(first, next - HELD_ROWS); row < next; row++) {
        pins.leave(rows.array(row));
      }
    }
  }

  void spill() {
    leaveLentRows();
    RowBatch batch = new RowBatch();
    while (next < end) {
      int written = rows.read(next, end, Block.MAX_ROW_BYTES, batch);
      spilled.add(batch, store::putOnDisk);
      next = written;
    }
    release();
  }

  private void release() {
    if (releaser != null) {
      releaser.run();
      releaser = null;
    }
  }

  @Override
  public void close() {
    synchronized (store) {
      leaveLentRows();
      release();
      spilled.close();
    }
  }
}
