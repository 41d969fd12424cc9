package dev.sortie.arrow.internal.gpurun;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.run.StoredRowQueue;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.table.BlockSorter;
import java.util.function.BiFunction;

/**
 * The rows that a GPU has built. The last that came down are read from the slab, and any earlier
 * ones wait in the store, as do those that have made way for a write. The lock of the task's memory
 * guards it.
 */
final class GpuRows implements OutputRows, BlockSorter.RowSink, TaskSlab.Evictable {
  /** Leaves a block of these just under a quarter of the smallest page. */
  private static final int STORED_BYTES = 160 << 10;

  private final OperatorContext context;
  private final StoredRowQueue stored;
  private final StoredRowQueue later;
  private long ends;
  private long rows;
  private int count;
  private int next;
  private long received;

  GpuRows(OperatorContext context) {
    this.context = context;
    stored = new StoredRowQueue(context.store());
    later = new StoredRowQueue(context.store());
  }

  @Override
  public void accept(long rowEnds, long firstRow, int rowCount, boolean isLast) {
    ends = rowEnds;
    rows = firstRow;
    count = rowCount;
    received += rowCount;
    next = 0;
    if (isLast) {
      context.memory().occupy(this);
    } else {
      // To wait for the heap while holding device memory could deadlock.
      BackendCalls.onHost(() -> store(stored, context.store()::putWithoutAsking));
    }
  }

  long received() {
    return received;
  }

  @Override
  public void evict() {
    store(stored, context.store()::put);
  }

  /** A task has one write, so this comes at most once. */
  @Override
  public boolean evictFrom(long address) {
    int first = next;
    int kept = count;
    while (kept > first && rows + Memory.getInt(ends + 4L * (kept - 1)) > address) {
      kept--;
    }
    next = kept;
    store(later, context.store()::put);
    next = first;
    count = kept;
    return true;
  }

  private void store(
      StoredRowQueue queue, BiFunction<StoredBlock, BlockStore.BlockAccess, StoredBlock> put) {
    RowBatch batch = new RowBatch();
    while (next < count) {
      read(STORED_BYTES, batch);
      queue.add(batch, put);
    }
  }

  private void read(int mostBytes, RowBatch batch) {
    int first = next == 0 ? 0 : Memory.getInt(ends + 4L * (next - 1));
    int most = Math.min(count - next, mostBytes / Long.BYTES);
    int[] starts = batch.startsFor(most);
    int taken = 0;
    for (int bytes = 0; taken < most && bytes < mostBytes; starts[++taken] = bytes) {
      bytes = Memory.getInt(ends + 4L * (next + taken)) - first;
    }
    batch.setRows(taken);
    next += taken;
    Memory.copy(rows + first, batch.reserve(), 0, batch.bytes());
  }

  @Override
  public boolean hasNext() {
    return next < count || stored.hasNext() || later.hasNext();
  }

  @Override
  public void next(RowBatch batch) {
    if (stored.hasNext()) {
      stored.next(batch);
    } else if (next < count) {
      read(BATCH_BYTES, batch);
    } else {
      later.next(batch);
    }
  }

  @Override
  public void close() {
    count = 0;
    context.memory().leave(this);
    stored.close();
    later.close();
  }
}
