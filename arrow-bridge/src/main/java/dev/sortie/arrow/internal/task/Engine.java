package dev.sortie.arrow.internal.task;

import dev.sortie.arrow.internal.device.GpuRegistry;
import dev.sortie.arrow.internal.device.TaskDevices;
import dev.sortie.arrow.internal.memory.SlabPool;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.store.PagePool;
import dev.sortie.kernels.internal.CountedMemory;
import dev.sortie.kernels.internal.table.Backend;
import java.util.List;
import java.util.OptionalLong;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** What the tasks of one process share: the back ends, and the budget for native memory. */
public final class Engine implements AutoCloseable {
  /** Set aside from each task's share for its staging batches and decoded blocks. */
  private static final long SMALL_BUFFER_BYTES = 2 << 20;

  private static final long MIN_SLAB_BYTES = 1 << 20;

  /** A task gains little from more, so it borrows only up to here. */
  private static final long AMPLE_SLAB_BYTES = 32 << 20;

  /** Keeps every offset in a run within 32 bits. */
  private static final long MAX_SLAB_BYTES = 1 << 30;

  /** Enough for the runs of partitions of the size that Spark aims for. */
  private static final long MAX_WARM_SLAB_BYTES = 256 << 20;

  /** The least that a task can work in. */
  public static final long MIN_TASK_BYTES = SMALL_BUFFER_BYTES + MIN_SLAB_BYTES;

  /** Below this many rows, the CPU is quicker. {@code bench kernels --crossovers} measures it. */
  private static final int MIN_GPU_ROWS = 48 << 10;

  private final int minGpuRows;
  private final GpuRegistry gpus;
  private final SlabPool slabs;
  private final PagePool pages;
  private final Notices notices;

  private final long hostBudget;
  private final int taskSlots;
  private final BufferAllocator allocator = new RootAllocator();

  private int runningTasks;
  private long lentBytes;
  private boolean closed;

  /**
   * Starts without touching a GPU.
   *
   * @param deviceBudget for each GPU, or 0 for a share of what is free on it
   * @param taskSlots how many tasks are expected to run at once
   */
  public Engine(long hostBudget, long deviceBudget, int taskSlots, Notices notices) {
    this(hostBudget, deviceBudget, taskSlots, notices, MIN_GPU_ROWS);
  }

  public Engine(
      long hostBudget, long deviceBudget, int taskSlots, Notices notices, int minGpuRows) {
    this.minGpuRows = minGpuRows;
    this.hostBudget = hostBudget;
    this.taskSlots = taskSlots;
    this.notices = notices;
    gpus = new GpuRegistry(deviceBudget);
    slabs = new SlabPool(() -> sharedBytes() - taskSlots * SMALL_BUFFER_BYTES);
    pages = PagePool.forHeap(Runtime.getRuntime().maxMemory());
  }

  /**
   * Opens a task's memory.
   *
   * @param assignedGpus the GPUs that it may use; if none, any
   * @param turn spreads tasks over those
   */
  public synchronized TaskSlab openTask(List<String> assignedGpus, long turn) {
    runningTasks++;
    return new TaskSlab(this, new TaskDevices(gpus, assignedGpus, turn, notices, minGpuRows));
  }

  synchronized void taskEnded() {
    runningTasks--;
    closeIfDone();
  }

  /**
   * The budget, less what small buffers have taken beyond the slots' allowance for them. An ample
   * one keeps an eighth for them, or its slabs would be freed and pinned again whenever they came
   * and went.
   */
  private long sharedBytes() {
    long excess = smallBufferBytes() - taskSlots * SMALL_BUFFER_BYTES;
    long eighth = hostBudget / 8;
    boolean isAmple = (hostBudget - eighth) / taskSlots >= AMPLE_SLAB_BYTES + SMALL_BUFFER_BYTES;
    return hostBudget - Math.max(excess, isAmple ? eighth : 0);
  }

  private long smallBufferBytes() {
    return allocator.getAllocatedMemory() + CountedMemory.totalBytes();
  }

  /** What a task's slab may hold when all the slots are busy. */
  public synchronized long slabShare() {
    long share = sharedBytes() / Math.max(taskSlots, runningTasks) - SMALL_BUFFER_BYTES;
    return Math.max(MIN_SLAB_BYTES, Math.min(MAX_SLAB_BYTES, share));
  }

  /**
   * Where shares are small, a slot keeps only this much, and lends the rest to the tasks that run.
   */
  private synchronized long assuredBytes() {
    long share = slabShare();
    return share >= AMPLE_SLAB_BYTES ? share : Math.max(MIN_SLAB_BYTES, share / 2);
  }

  /** What the slab of a task with that loan may hold now. */
  synchronized long slabLimit(long loanBytes) {
    long assured = assuredBytes();
    long lendable =
        sharedBytes() - Math.max(taskSlots, runningTasks) * (SMALL_BUFFER_BYTES + assured);
    long loan = Math.min(lendable / Math.max(1, runningTasks), lendable - lentBytes + loanBytes);
    return assured + Math.max(0, Math.min(loan, AMPLE_SLAB_BYTES - assured));
  }

  /** A budget that gives every slot a slab of this size, or 0 if this one does. Empty if none. */
  public OptionalLong budgetWantedFor(long slabBytes) {
    if (slabBytes > MAX_SLAB_BYTES) {
      return OptionalLong.empty();
    }
    // With the eighth that an ample budget keeps.
    return OptionalLong.of(
        slabBytes <= slabShare() ? 0 : ((slabBytes + SMALL_BUFFER_BYTES) * taskSlots / 7 + 1) * 8);
  }

  /** The name of a usable GPU, or else why there is none. */
  public record GpuStatus(boolean usable, String text) {}

  /** Opens the GPU that such a task would get. */
  public GpuStatus gpuStatus(List<String> assignedGpus, long turn) {
    GpuRegistry.GpuPick pick = gpus.pick(assignedGpus, turn);
    return pick.gpu() != null
        ? new GpuStatus(true, pick.gpu().description())
        : new GpuStatus(false, pick.reason());
  }

  /** Pins a slab for each task slot if there is a GPU, so that the first query need not. */
  public void warmUp(List<String> assignedGpus, long turn) {
    Backend gpu = gpus.pick(assignedGpus, turn).gpu();
    long bytes = Math.min(slabShare(), MAX_WARM_SLAB_BYTES);
    for (int i = 0; gpu != null && i < taskSlots; i++) {
      slabs.addPinned(bytes, taskSlots * bytes, gpu);
    }
  }

  public BufferAllocator allocator() {
    return allocator;
  }

  public PagePool pages() {
    return pages;
  }

  /** A task's slab, and how much of it is borrowed from other slots. */
  record SlabLease(SlabPool.Slab slab, long loanBytes) {}

  /** The task holds {@code heldBytes} in another slab. */
  SlabLease takeSlab(long bytes, long heldBytes) {
    long limit;
    long setAside;
    synchronized (this) {
      limit = slabLimit(0);
      setAside = limit - assuredBytes();
      lentBytes += setAside;
    }
    long loan = 0;
    try {
      SlabPool.Slab slab = slabs.take(bytes, limit - heldBytes);
      loan = Math.max(0, slab.bytes - Math.max(0, limit - setAside - heldBytes));
      return new SlabLease(slab, loan);
    } finally {
      synchronized (this) {
        lentBytes += loan - setAside;
      }
    }
  }

  void returnSlab(SlabLease lease) {
    synchronized (this) {
      lentBytes -= lease.loanBytes;
    }
    slabs.give(lease.slab, Math.max(AMPLE_SLAB_BYTES, slabShare()));
  }

  /** Frees the pools as soon as no task is left that may be using them. */
  @Override
  public synchronized void close() {
    closed = true;
    closeIfDone();
  }

  /** Keeps idle memory again after {@link #close}. */
  public synchronized void reopen() {
    closed = false;
    slabs.reopen();
    gpus.reopen();
  }

  private void closeIfDone() {
    if (closed && runningTasks == 0) {
      slabs.close();
      gpus.close();
    }
  }
}
