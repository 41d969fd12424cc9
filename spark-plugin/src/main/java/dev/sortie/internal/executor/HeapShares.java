package dev.sortie.internal.executor;

import java.util.HashSet;
import java.util.Set;
import java.util.function.LongSupplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.UnifiedMemoryManager;

/**
 * Divides the heap's execution memory among an executor's tasks.
 *
 * <p>Spark makes a task wait in a pool until it has its share there. With two pools, tasks that
 * each hold one and wait for the other would never end. So while the off-heap pool is on, tasks
 * together take so little of the heap's that none ever waits for it.
 */
final class HeapShares {
  private static final long UNLIMITED = Long.MAX_VALUE;

  /** The pool's free bytes count too, since Spark's own consumers keep to no allowance. */
  final LongSupplier freeBytes;

  private final long poolBytes;
  private final int slots;
  private final Set<HeapAllowance> tasks = new HashSet<>();

  HeapShares(long poolBytes, int slots, LongSupplier freeBytes) {
    this.poolBytes = poolBytes;
    this.slots = slots;
    this.freeBytes = freeBytes;
  }

  static HeapShares of(SparkEnv env, int slots) {
    if (env.memoryManager().tungstenMemoryMode() == MemoryMode.OFF_HEAP
        && env.memoryManager() instanceof UnifiedMemoryManager unified) {
      // Cached blocks need not give up their part.
      double storageFraction = env.conf().getDouble("spark.memory.storageFraction", 0.5);
      long storage = (long) (storageFraction * (double) unified.maxHeapMemory());
      return new HeapShares(
          unified.maxHeapMemory() - storage,
          slots,
          () ->
              unified.maxOnHeapStorageMemory()
                  - Math.min(storage, unified.onHeapStorageMemoryUsed()));
    }
    return new HeapShares(UNLIMITED, slots, () -> UNLIMITED);
  }

  synchronized HeapAllowance open() {
    HeapAllowance task = new HeapAllowance(this);
    tasks.add(task);
    return task;
  }

  synchronized void close(HeapAllowance task) {
    tasks.remove(task);
  }

  /**
   * The most that a task may hold: an equal part among those that run, if that leaves every other
   * slot what it holds, and at least half of a slot's part.
   */
  synchronized long limitOf(HeapAllowance task) {
    if (poolBytes == UNLIMITED) {
      return UNLIMITED;
    }
    long least = poolBytes / (2L * slots);
    long left = poolBytes - least * Math.max(0, slots - tasks.size());
    for (HeapAllowance other : tasks) {
      left -= other == task ? 0 : Math.max(least, other.heldBytes());
    }
    return Math.min(left, poolBytes / Math.max(1, tasks.size()));
  }
}
