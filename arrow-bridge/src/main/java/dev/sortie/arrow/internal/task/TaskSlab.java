package dev.sortie.arrow.internal.task;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.device.TaskDevices;
import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.store.TaskEndedException;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One task's native buffer, its slab. The task's operators take turns: one that needs the slab has
 * the last move out what it left there. So a task with any number of sorts holds one slab, and
 * never waits for native memory. A write, which needs its buffers all the while, has the end of the
 * slab set aside. Operators lock this, since a task may have several threads.
 */
public final class TaskSlab implements AutoCloseable {
  private final Engine engine;
  private final TaskDevices devices;
  private Engine.@Nullable SlabLease lease;
  private @Nullable Evictable occupant;
  private long claimedBytes;

  /** A slab whose end is set aside, and which therefore stays until the task ends. */
  private Engine.@Nullable SlabLease split;

  /** What is left of that for claims. */
  private long splitRoom;

  private boolean closed;

  /** It has lost rows of an operator that another thread may be reading. */
  private @Nullable Throwable failedEviction;

  /** What an operator has left in the slab. */
  public interface Evictable {
    /** Moves out whatever is still needed. It may still use the slab to do so. */
    void evict();

    /** Moves out at least what lies from this address on. Returns whether it keeps any more. */
    default boolean evictFrom(long address) {
      evict();
      return false;
    }
  }

  /** The part of a slab that no claim reaches. */
  public record SlabEnd(Slab slab, long address, long bytes) {}

  TaskSlab(Engine engine, TaskDevices devices) {
    this.engine = engine;
    this.devices = devices;
  }

  public Engine engine() {
    return engine;
  }

  public TaskDevices devices() {
    return devices;
  }

  /**
   * The slab is the caller's while it holds the lock, and after that if it calls {@link #occupy}.
   */
  public Slab claim(long bytes) {
    requireOpen();
    moveOut(
        leaving -> {
          leaving.evict();
          return false;
        });
    claimedBytes = bytes;
    if (split != null && bytes <= splitRoom) {
      returnSlab();
      return split.slab();
    }
    long limit = slabLimit();
    // A loan that others want, or an overdraft for large rows, ends with the first run that does
    // not need it.
    if (lease == null
        || lease.slab().bytes < bytes
        || (lease.slab().bytes > limit && bytes <= limit)) {
      returnSlab();
      lease = engine.takeSlab(bytes, split == null ? 0 : split.slab().bytes);
    }
    return lease.slab();
  }

  /** The move tells whether the occupant stays. */
  private void moveOut(Predicate<Evictable> move) {
    Evictable leaving = occupant;
    occupant = null;
    try {
      if (leaving != null && move.test(leaving)) {
        occupant = leaving;
      }
    } catch (RuntimeException | Error e) {
      failedEviction = e;
      throw e;
    }
  }

  /**
   * Takes at most half of what may be claimed, for the rest of the task. What lies in the slab
   * moves out only if it is in the way. Empty if that was done before. The caller holds the lock.
   */
  public Optional<SlabEnd> setAside(long wantedBytes) {
    requireOpen();
    if (split != null) {
      return Optional.empty();
    }
    long limit = slabLimit();
    long bytes = Math.min(wantedBytes, limit / 2) & -Long.BYTES;
    long slabBytes = Math.min(limit, claimedBytes + bytes + Long.BYTES);
    // Pinning another slab costs far more than moving rows, so one near the limit will do.
    if (lease == null
        || lease.slab().bytes < Math.min(slabBytes, limit / 4 * 3)
        || lease.slab().bytes > 2 * limit) {
      claim(slabBytes);
    }
    Slab slab = requireNonNull(lease).slab();
    splitRoom = (slab.bytes - bytes) & -Long.BYTES;
    if (claimedBytes > splitRoom) {
      moveOut(leaving -> leaving.evictFrom(slab.address + splitRoom));
    }
    split = lease;
    lease = null;
    return Optional.of(new SlabEnd(slab, slab.address + splitRoom, bytes));
  }

  /** The most to claim. It changes as other tasks start and end. The caller holds the lock. */
  public long slabLimit() {
    long limit = engine.slabLimit(loanOf(lease) + loanOf(split));
    return split == null ? limit : Math.max(splitRoom, limit - split.slab().bytes);
  }

  private static long loanOf(Engine.@Nullable SlabLease lease) {
    return lease == null ? 0 : lease.loanBytes();
  }

  /** Once the task has ended, its slab may be another's. The caller holds the lock. */
  public void requireOpen() {
    if (closed) {
      throw new TaskEndedException();
    }
    if (failedEviction != null) {
      throw new IllegalStateException(
          "Another of the task's sorts failed while it moved these rows", failedEviction);
    }
  }

  public boolean isOccupied() {
    return occupant != null;
  }

  public void occupy(Evictable contents) {
    occupant = contents;
  }

  public void leave(Evictable contents) {
    if (occupant == contents) {
      occupant = null;
    }
  }

  private void returnSlab() {
    if (lease != null) {
      engine.returnSlab(lease);
      lease = null;
    }
  }

  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      occupant = null;
      try {
        devices.close();
      } finally {
        returnSlab();
        lease = split;
        split = null;
        returnSlab();
        engine.taskEnded();
      }
    }
  }
}
