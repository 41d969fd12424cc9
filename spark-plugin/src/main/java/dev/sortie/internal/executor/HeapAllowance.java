package dev.sortie.internal.executor;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.UnifiedMemoryManager;

/**
 * How much of the heap's execution memory one task's operators may ask for.
 *
 * <p>Spark makes a task wait in a pool until it has its share there. With two pools, tasks that
 * each hold one and wait for the other would never end. So while the off-heap pool is on, tasks
 * take so little of the heap's that none ever waits for it.
 */
final class HeapAllowance {
  private final long limitBytes;
  private final LongSupplier freeBytes;
  private final List<LongUnaryOperator> spillers = new CopyOnWriteArrayList<>();
  private long heldBytes;

  /** The pool's free bytes count too, since Spark's own consumers keep to no allowance. */
  HeapAllowance(long limitBytes, LongSupplier freeBytes) {
    this.limitBytes = limitBytes;
    this.freeBytes = freeBytes;
  }

  static HeapAllowance forTask(SparkEnv env, int taskSlots) {
    if (env.memoryManager().tungstenMemoryMode() == MemoryMode.OFF_HEAP
        && env.memoryManager() instanceof UnifiedMemoryManager unified) {
      // Cached blocks need not give up their part.
      double storageFraction = env.conf().getDouble("spark.memory.storageFraction", 0.5);
      long storage = (long) (storageFraction * (double) unified.maxHeapMemory());
      return new HeapAllowance(
          (unified.maxHeapMemory() - storage) / taskSlots,
          () ->
              unified.maxOnHeapStorageMemory()
                  - Math.min(storage, unified.onHeapStorageMemoryUsed()));
    }
    return new HeapAllowance(Long.MAX_VALUE, () -> Long.MAX_VALUE);
  }

  /** Returns how much more an operator may ask for, which leaves some for the task's next. */
  synchronized long take(long wantedBytes, long ownBytes) {
    long left = limitBytes - (heldBytes - ownBytes);
    long most = Math.min(freeBytes.getAsLong(), left - left / 4 - ownBytes);
    long taken = Math.max(0, Math.min(wantedBytes, most));
    heldBytes += taken;
    return taken;
  }

  /** The spiller frees about so many bytes, and returns how many. */
  void addSpiller(LongUnaryOperator spiller) {
    spillers.add(spiller);
  }

  void removeSpiller(LongUnaryOperator spiller) {
    spillers.remove(spiller);
  }

  /** As {@link #take}, but has others spill if need be, as Spark would were it asked for it all. */
  long takeBySpilling(long wantedBytes, long ownBytes) {
    long taken = take(wantedBytes, ownBytes);
    for (LongUnaryOperator spiller : spillers) {
      while (taken < wantedBytes && spiller.applyAsLong(wantedBytes - taken) > 0) {
        taken += take(wantedBytes - taken, ownBytes + taken);
      }
    }
    return taken;
  }

  /** Asks Spark for the bytes that were taken, and gives back those that it does not grant. */
  long acquire(MemoryConsumer consumer, long takenBytes) {
    long granted = 0;
    try {
      granted = takenBytes == 0 ? 0 : consumer.acquireMemory(takenBytes);
      return granted;
    } finally {
      giveBack(takenBytes - granted);
    }
  }

  void release(MemoryConsumer consumer, long bytes) {
    consumer.freeMemory(bytes);
    giveBack(bytes);
  }

  synchronized void giveBack(long bytes) {
    heldBytes -= bytes;
  }
}
