package dev.sortie.arrow.internal.run;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.task.TaskSlab;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a run that is sorted by buckets. A bucket is sorted when the one before it has been
 * read, so that its rows are still in the cache when they are gathered. The reader holds the lock
 * of the task's memory, and the store's lock guards the rest.
 */
final class BucketedRows implements OutputRows {
  private final BlockStore store;

  /** Empty only after the last row, or while the reader sorts the next bucket. */
  private final Deque<GatheredRows> sorted = new ArrayDeque<>();

  private @Nullable BucketedRun run;

  /** It may have lost a bucket. */
  private @Nullable Throwable failedSpill;

  /**
   * @param sortsAllNow for an order that no other thread may work out, as one that spills might
   */
  BucketedRows(BlockStore store, BucketedRun run, boolean sortsAllNow) {
    this.store = store;
    this.run = run;
    sortMore(sortsAllNow);
  }

  /** No spill can come between, since there is no last resort meanwhile. */
  private void sortMore(boolean sortsAll) {
    if (run != null) {
      // Each bucket would otherwise make the slab's occupant, such as an exchange, cut a tiny run.
      if (sortsAll || run.sharesSlab()) {
        addAll(run);
      } else {
        addNext(run);
      }
    }
    synchronized (store) {
      if (sorted.isEmpty()) {
        release();
      } else {
        store.spiller.onLastResort(this::spill);
      }
    }
  }

  private void addAll(BucketedRun from) {
    for (RunOrder bucket = from.next(); bucket != null; bucket = from.next()) {
      SortedSpans kept = bucket.rows().copy(bucket.count());
      sorted.add(new GatheredRows(store, from.pins, kept, 0, bucket.count(), kept::free));
      bucket.close();
    }
  }

  private boolean addNext(BucketedRun from) {
    RunOrder bucket = from.next();
    if (bucket != null) {
      sorted.add(
          new GatheredRows(store, from.pins, bucket.rows(), 0, bucket.count(), bucket::close));
    }
    return bucket != null;
  }

  @Override
  public boolean hasNext() {
    synchronized (store) {
      return !sorted.isEmpty();
    }
  }

  @Override
  public void next(RowBatch batch) {
    synchronized (store) {
      if (failedSpill != null) {
        throw new IllegalStateException("This sort failed while it spilled its rows", failedSpill);
      }
      sorted.element().next(batch);
      if (!sorted.element().hasNext()) {
        sorted.remove();
      }
      if (!sorted.isEmpty()) {
        return;
      }
      store.spiller.onLastResort(null);
    }
    sortMore(false);
  }

  private void spill() {
    BucketedRun spilling = requireNonNull(run);
    store.spiller.onLastResort(null);
    try (TaskSlab unused = spilling.leaveTasksSlab()) {
      sorted.forEach(GatheredRows::spill);
      while (addNext(spilling)) {
        sorted.getLast().spill();
      }
    } catch (RuntimeException | Error e) {
      failedSpill = e;
      throw e;
    }
    release();
  }

  private void release() {
    if (run != null) {
      store.spiller.onLastResort(null);
      run.close();
      run = null;
    }
  }

  @Override
  public void close() {
    synchronized (store) {
      sorted.forEach(GatheredRows::close);
      sorted.clear();
      release();
    }
  }
}
