package dev.sortie.arrow.internal.store;

import java.util.function.LongSupplier;

/**
 * What the task's memory manager has granted one store. That manager may tell the store to spill,
 * so it is never called under a lock.
 */
final class MemoryGrant {
  /** It asks for this much more than it needs, and keeps twice as much, to make few calls. */
  static final long STEP_BYTES = 2 << 20;

  private final ExecutionMemory pool;
  private long granted;
  private int threadsInManager;
  private boolean closed;

  MemoryGrant(ExecutionMemory pool) {
    this.pool = pool;
  }

  synchronized long granted() {
    return granted;
  }

  /** It may get less. */
  void acquire(long bytes) {
    synchronized (this) {
      if (closed) {
        throw new TaskEndedException();
      }
      threadsInManager++;
    }
    long received = 0;
    try {
      received = pool.acquire(bytes);
    } finally {
      leaveManager(received);
    }
  }

  /** Asks for what it lacks, and says whether it then has enough. Asking may lower the need. */
  boolean cover(LongSupplier needed) {
    long missing = needed.getAsLong() - granted();
    if (missing > 0) {
      acquire(missing + STEP_BYTES);
    }
    return needed.getAsLong() <= granted();
  }

  void trimTo(long needed) {
    releaseBeyond(needed, 2 * STEP_BYTES);
  }

  /** Gives back what is not needed, if that is more than is tolerated, and returns how much. */
  long releaseBeyond(long needed, long tolerated) {
    long surplus;
    synchronized (this) {
      surplus = granted - needed;
      if (surplus <= tolerated) {
        return 0;
      }
      granted = needed;
      threadsInManager++;
    }
    try {
      pool.release(surplus);
    } finally {
      leaveManager(0);
    }
    return surplus;
  }

  private synchronized void leaveManager(long received) {
    granted += received;
    threadsInManager--;
    notifyAll();
  }

  /**
   * Waits for other threads' dealings with the manager, so that the task ends with none of its
   * memory.
   */
  void close() {
    synchronized (this) {
      closed = true;
    }
    releaseBeyond(0, 0);
    awaitOtherThreads();
    releaseBeyond(0, 0);
  }

  private synchronized void awaitOtherThreads() {
    boolean interrupted = false;
    while (threadsInManager > 0) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
