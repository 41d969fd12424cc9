package dev.sortie.arrow.internal.memory;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.table.Backend;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the native memory that runs are sorted in, since touching and pinning fresh memory costs
 * more than sorting it. Slabs grow on demand, and idle ones go when the budget is short.
 */
public final class SlabPool implements AutoCloseable {
  private static final long SMALLEST_BYTES = 1 << 20;
  private static final long PAGE_BYTES = 4096;

  private final LongSupplier budget;
  private final List<Slab> idle = new ArrayList<>();
  private long allocatedBytes;
  private boolean closed;

  /** The budget changes as other buffers take more or less. */
  public SlabPool(LongSupplier budget) {
    this.budget = budget;
  }

  /** Page-aligned native memory. */
  public static final class Slab {
    public final long address;
    public final long bytes;
    private final long allocation;
    private boolean pinTried;
    private @Nullable Backend pinnedBy;

    private Slab(long bytes) {
      this.bytes = bytes;
      allocation = Memory.allocate(bytes + 2 * PAGE_BYTES);
      address = (allocation + PAGE_BYTES - 1) & -PAGE_BYTES;
    }

    public void pin(Backend gpu) {
      if (!pinTried) {
        pinTried = true;
        pinnedBy = gpu.pin(address, bytes) ? gpu : null;
      }
    }

    private void free() {
      if (pinnedBy != null) {
        pinnedBy.unpin(address);
      }
      Memory.free(allocation);
    }
  }

  /** Never waits. The caller keeps to its share, unless single rows are larger than that. */
  public Slab take(long bytes, long share) {
    List<Slab> evicted = new ArrayList<>();
    long size = Math.max(SMALLEST_BYTES, Long.highestOneBit(bytes) << 1);
    size = Math.max(bytes, Math.min(size, share));
    synchronized (this) {
      idle.sort(Comparator.comparingLong(slab -> slab.bytes));
      for (int i = 0; i < idle.size(); i++) {
        if (idle.get(i).bytes >= bytes && idle.get(i).bytes <= Math.max(bytes, share)) {
          return idle.remove(i);
        }
      }
      // The new slab replaces one that did not fit, so there is never more than one a task.
      while (!idle.isEmpty() && (evicted.isEmpty() || allocatedBytes + size > budget.getAsLong())) {
        Slab smallest = idle.remove(0);
        allocatedBytes -= smallest.bytes;
        evicted.add(smallest);
      }
    }
    evicted.forEach(Slab::free);
    Slab slab = new Slab(size);
    synchronized (this) {
      allocatedBytes += size;
    }
    return slab;
  }

  /** Adds an idle, pinned slab, unless the pool has {@code wanted} bytes already. */
  public void addPinned(long bytes, long wanted, Backend gpu) {
    synchronized (this) {
      if (allocatedBytes + bytes > wanted) {
        return;
      }
    }
    Slab slab = new Slab(bytes);
    slab.pin(gpu);
    synchronized (this) {
      allocatedBytes += bytes;
      give(slab, bytes);
    }
  }

  public void give(Slab slab, long share) {
    synchronized (this) {
      if (!closed && slab.bytes <= share && allocatedBytes <= budget.getAsLong()) {
        idle.add(slab);
        return;
      }
      allocatedBytes -= slab.bytes;
    }
    slab.free();
  }

  public synchronized void reopen() {
    closed = false;
  }

  @Override
  public synchronized void close() {
    closed = true;
    for (Slab slab : idle) {
      allocatedBytes -= slab.bytes;
      slab.free();
    }
    idle.clear();
  }
}
