package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run whose keys outgrow the slab, and so is sorted a bucket at a time. It owns its blocks. The
 * caller holds the lock of the task's memory.
 */
public final class BucketedRun implements AutoCloseable {

  private final OperatorContext context;
  final PinnedBlocks pins;
  private final BucketSplitter splitter;
  private final @Nullable GroupCut groups;
  private long reservedBytes;

  /** The splitter takes so much of the heap. */
  BucketedRun(
      OperatorContext context,
      PinnedBlocks pins,
      long splitterBytes,
      BucketSplitter splitter,
      @Nullable GroupCut groups) {
    this.context = context;
    this.pins = pins;
    this.splitter = splitter;
    this.groups = groups;
    reserve(splitterBytes);
  }

  private void reserve(long bytes) {
    reservedBytes += bytes;
    context.store().reserve(bytes);
  }

  /** The next bucket, which the caller closes before it asks again. Null after the last. */
  public @Nullable RunOrder next() {
    synchronized (context.store()) {
      context.store().requireOpen();
    }
    long start = System.nanoTime();
    RunOrder bucket = splitter.sortNext(groups);
    context.statistics().sortNanos += System.nanoTime() - start;
    return bucket;
  }

  boolean sharesSlab() {
    return context.memory().isOccupied();
  }

  /** The result takes the run over, and closes it. */
  public OutputRows gather() {
    return new BucketedRows(context.store(), this, splitter.hasTieOrder());
  }

  /**
   * Sorts the remaining buckets in a slab of their own, which the caller closes after the last.
   * When the store must spill, another operator or thread may be using the task's.
   */
  TaskSlab leaveTasksSlab() {
    TaskSlab own = context.engine().openTask(List.of(), 0);
    splitter.continueIn(
        new OperatorContext(
            own, context.store(), context.statistics(), BackendChoice.CPU, context.maxRunRows()));
    return own;
  }

  /** It may be called under the store's lock. */
  @Override
  public void close() {
    reserve(-reservedBytes);
    pins.close();
  }
}
