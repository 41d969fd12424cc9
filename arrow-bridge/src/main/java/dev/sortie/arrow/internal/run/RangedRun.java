package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run whose keys outgrow the slab, and so is sorted a range at a time. It owns its blocks. The
 * caller holds the lock of the task's memory.
 */
public final class RangedRun implements AutoCloseable {

  private final OperatorContext context;
  final PinnedBlocks pins;
  private final RangeSplitter splitter;
  private final @Nullable GroupCut groups;
  private long reservedBytes;

  /** The splitter takes so much of the heap. */
  RangedRun(
      OperatorContext context,
      PinnedBlocks pins,
      long splitterBytes,
      RangeSplitter splitter,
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

  /** The next range, which the caller closes before it asks again. Null after the last. */
  public @Nullable RunOrder next() {
    synchronized (context.store()) {
      context.store().requireOpen();
    }
    long start = System.nanoTime();
    RunOrder range = splitter.sortNext(groups);
    context.statistics().sortNanos += System.nanoTime() - start;
    return range;
  }

  boolean sharesSlab() {
    return context.memory().isOccupied();
  }

  /** The result takes the run over, and closes it. */
  public OutputRows gather() {
    return new RangedRows(context.store(), this, splitter.hasTieOrder());
  }

  /**
   * Sorts the remaining ranges in a slab of their own, which the caller closes after the last. When
   * the store must spill, another operator or thread may be using the task's.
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
