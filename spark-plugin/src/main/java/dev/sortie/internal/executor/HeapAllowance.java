package dev.sortie.internal.executor;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongUnaryOperator;
import org.apache.spark.memory.MemoryConsumer;

/** How much of the heap's execution memory one task's operators may ask for. */
final class HeapAllowance {
  private final HeapShares shares;
  private final List<LongUnaryOperator> spillers = new CopyOnWriteArrayList<>();
  private final AtomicLong heldBytes = new AtomicLong();

  HeapAllowance(HeapShares shares) {
    this.shares = shares;
  }

  long heldBytes() {
    return heldBytes.get();
  }

  /** Returns how much more an operator may ask for, which leaves some for the task's next. */
  long take(long wantedBytes, long ownBytes) {
    long free = shares.freeBytes.getAsLong();
    synchronized (shares) {
      long left = shares.limitOf(this) - (heldBytes.get() - ownBytes);
      long most = Math.min(free, left - left / 4 - ownBytes);
      long taken = Math.max(0, Math.min(wantedBytes, most));
      heldBytes.addAndGet(taken);
      return taken;
    }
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

  void giveBack(long bytes) {
    heldBytes.addAndGet(-bytes);
  }
}
