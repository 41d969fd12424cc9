package dev.sortie.arrow.internal.store;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decides which of a {@link BlockStore}'s pages leave the heap for disk. Any thread may call it at
 * any time. It takes the store's lock, and gives memory back only once it has let go of that.
 *
 * <p>The newest blocks spill first, since they are needed last. The input of the next run is read
 * in any order, so it stays on the heap. It spills only for another consumer: when memory is short
 * for more of it, it is sorted instead.
 */
public final class HeapSpiller {
  /** A store whose run input fills its memory gathers this much for each write. */
  private static final long MIN_SPILL_BYTES = 640 << 10;

  private final Object lock;
  private final HeapUsage charge;
  private final HeapBlocks onHeap;
  private final DiskBlocks onDisk;
  private @Nullable Runnable lastResort;
  private boolean closed;

  HeapSpiller(Object lock, HeapUsage charge, HeapBlocks onHeap, DiskBlocks onDisk) {
    this.lock = lock;
    this.charge = charge;
    this.onHeap = onHeap;
    this.onDisk = onDisk;
  }

  /**
   * Names what releases pinned blocks when another consumer needs their memory. It runs under the
   * store's lock.
   */
  public void onLastResort(@Nullable Runnable eviction) {
    synchronized (lock) {
      lastResort = eviction;
    }
  }

  /**
   * For another consumer, moves as many bytes of blocks to disk as it asks for.
   *
   * @return the bytes of heap that were given back
   */
  public long spill(long bytes) {
    synchronized (lock) {
      long askedAhead = Math.max(0, -charge.missingBytes() - 2 * MemoryGrant.STEP_BYTES);
      if (bytes > askedAhead) {
        spillPages(bytes - askedAhead, true);
      }
      if (lastResort != null && -charge.missingBytes() < bytes && !closed) {
        lastResort.run();
      }
    }
    return charge.release();
  }

  /** Frees heap when the store's own request cannot be met. */
  public long spillForItself(long bytes) {
    synchronized (lock) {
      spillPages(bytes, false);
    }
    return charge.release();
  }

  void spillWhatIsMissing() {
    long missing = charge.missingBytes();
    if (missing > 0) {
      spillForItself(missing + HeapUsage.FREE_BYTES);
    }
  }

  /**
   * Spills at least enough for a large write, in the order of making, which is mostly that of
   * reading.
   */
  private void spillPages(long bytes, boolean forAnother) {
    long wanted = Math.max(bytes, MemoryGrant.STEP_BYTES) - onHeap.dropEmpty();
    if (!forAnother && onHeap.lastingBytes() < MIN_SPILL_BYTES) {
      return;
    }
    List<Page> chosen = onHeap.newest(wanted, forAnother);
    onDisk.add(chosen.stream().flatMap(page -> page.liveBlocks().stream()).toList());
    chosen.forEach(onHeap::drop);
  }

  /** The caller holds the lock. */
  void end() {
    closed = true;
    lastResort = null;
  }
}
