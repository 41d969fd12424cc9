package dev.sortie.arrow.internal.device;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.cuda.driver.GpuAddress;
import dev.sortie.kernels.internal.cuda.table.CudaBackend;
import dev.sortie.kernels.internal.diagnosis.GpuObstacle;
import dev.sortie.kernels.internal.table.Backend;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens each GPU on its first use, and remembers which are of no use, and why. Opening takes
 * minutes if the driver must compile the kernels, so it holds up only those who need that GPU.
 */
public final class GpuRegistry implements AutoCloseable {
  /** How long tasks that can use the CPU leave a busy GPU alone. */
  static final long RETRY_NANOS = TimeUnit.SECONDS.toNanos(30);

  /** A budget is fixed when its GPU opens, so one this small is better put off. */
  private static final long MIN_BUDGET_BYTES = 16 << 20;

  /** The key of the one GPU that serves all tasks without a gpu resource. */
  private static final String UNASSIGNED = "any";

  private final long budget;
  private final LongSupplier nanoTime;
  private final Map<String, LazyGpu> byAddress = new ConcurrentHashMap<>();
  private volatile boolean closed;

  public GpuRegistry(long budget) {
    this(budget, System::nanoTime);
  }

  public GpuRegistry(long budget, LongSupplier nanoTime) {
    this.budget = budget;
    this.nanoTime = nanoTime;
  }

  /**
   * The GPUs that a task may use, starting at the one whose turn it is.
   *
   * @param assigned the addresses of its gpu resource; if none, it shares one visible GPU with
   *     every other such task, since an open GPU costs memory and may lock other processes out
   */
  public GpuPick pick(List<String> assigned, long turn) {
    if (assigned.isEmpty()) {
      return new GpuPick(List.of(lazyGpu(UNASSIGNED, () -> openAny(turn))), turn);
    }
    return new GpuPick(
        assigned.stream()
            .map(address -> lazyGpu(address, () -> open(GpuAddress.ordinalOf(address))))
            .toList(),
        turn);
  }

  /** What to assign for the GPU that CUDA gives this ordinal. A bare number is nvidia-smi's. */
  public static String addressOfOrdinal(int ordinal) {
    return GpuAddress.ofOrdinal(ordinal);
  }

  /** One task's choice of a GPU, which is made when it is first asked for. */
  public static final class GpuPick {
    private final List<LazyGpu> candidates;
    private final long turn;
    private @Nullable Backend gpu;
    private WhyUnusable whyUnusable = WhyUnusable.NOT_OPEN;

    private GpuPick(List<LazyGpu> candidates, long turn) {
      this.candidates = candidates;
      this.turn = turn;
    }

    /** Waits for a GPU that another thread is opening, and tries a busy one again at once. */
    public @Nullable Backend gpu() {
      return choose(/* insists= */ true);
    }

    /** Passes over a GPU that another thread is opening, or that was busy a moment ago. */
    public @Nullable Backend gpuIfReady() {
      return choose(/* insists= */ false);
    }

    /** Why there was no GPU. */
    public String reason() {
      return whyUnusable.reason();
    }

    GpuObstacle obstacle() {
      return whyUnusable.obstacle();
    }

    private @Nullable Backend choose(boolean insists) {
      for (int i = 0; gpu == null && i < candidates.size(); i++) {
        LazyGpu candidate = candidates.get(Math.floorMod(turn + i, candidates.size()));
        gpu = candidate.get(insists);
        whyUnusable = candidate.whyUnusable;
      }
      return gpu;
    }
  }

  private record WhyUnusable(GpuObstacle obstacle, String reason) {
    static final WhyUnusable NOT_OPEN = new WhyUnusable(GpuObstacle.OTHER, "");
  }

  /** One GPU, which opens when it is first needed. */
  private final class LazyGpu {
    private final Supplier<Backend> opener;
    private final Lock opening = new ReentrantLock();
    private long retryAt = nanoTime.getAsLong();
    volatile @Nullable Backend backend;
    volatile boolean givenUp;
    volatile WhyUnusable whyUnusable = WhyUnusable.NOT_OPEN;

    LazyGpu(Supplier<Backend> opener) {
      this.opener = opener;
    }

    @Nullable Backend get(boolean insists) {
      if (needsOpening() && (insists ? awaitLock() : opening.tryLock())) {
        try {
          if (needsOpening() && (insists || nanoTime.getAsLong() - retryAt >= 0)) {
            tryToOpen();
          }
        } finally {
          opening.unlock();
        }
      }
      return givenUp ? null : backend;
    }

    private boolean needsOpening() {
      return backend == null && !givenUp && !closed;
    }

    private boolean awaitLock() {
      try {
        opening.lockInterruptibly();
        return true;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new CancellationException("Interrupted while waiting for a GPU to open");
      }
    }

    private void tryToOpen() {
      try {
        backend = opener.get();
      } catch (CancellationException e) {
        throw e;
      } catch (DeviceException e) {
        whyUnusable = new WhyUnusable(e.obstacle(), String.valueOf(e.getMessage()));
        givenUp = e.kind() != DeviceException.FaultKind.BUSY;
        retryAt = nanoTime.getAsLong() + RETRY_NANOS;
      } catch (RuntimeException | LinkageError e) {
        giveUp("the GPU did not start: " + e);
      }
    }

    void giveUp(String why) {
      whyUnusable = new WhyUnusable(GpuObstacle.OTHER, why);
      givenUp = true;
    }

    /** Waits for a thread that is opening the GPU, or its context would be left behind. */
    void close() {
      opening.lock();
      try {
        Backend open = backend;
        backend = null;
        if (open != null) {
          open.close();
        }
      } finally {
        opening.unlock();
      }
    }
  }

  private LazyGpu lazyGpu(String address, Supplier<Backend> opener) {
    return byAddress.computeIfAbsent(address, unused -> new LazyGpu(opener));
  }

  /** If none opens, a busy GPU's failure is the one to report, since it leads to another try. */
  private Backend openAny(long turn) {
    int visible = CudaBackend.deviceCount();
    DeviceException failure = null;
    for (int i = 0; i < visible; i++) {
      try {
        return open(Math.floorMod(turn + i, visible));
      } catch (DeviceException e) {
        if (failure == null || e.kind() == DeviceException.FaultKind.BUSY) {
          failure = e;
        }
      }
    }
    throw Objects.requireNonNull(failure);
  }

  private Backend open(int ordinal) {
    Backend gpu = CudaBackend.open(ordinal, budget);
    long granted = gpu.deviceMemory().budget();
    if (granted < MIN_BUDGET_BYTES && (budget == 0 || granted < budget)) {
      gpu.close();
      throw new DeviceException(
          DeviceException.FaultKind.BUSY,
          GpuObstacle.TOO_LITTLE_MEMORY,
          gpu.description() + " has too little free memory");
    }
    return gpu;
  }

  /** The GPU stays open, since other tasks may be in a call on it. */
  public void markBroken(Backend gpu, String cause) {
    for (LazyGpu candidate : byAddress.values()) {
      if (candidate.backend == gpu && !candidate.givenUp) {
        candidate.giveUp(gpu.description() + " failed earlier: " + cause);
      }
    }
  }

  /** Lets GPUs be opened again after {@link #close}. */
  public void reopen() {
    closed = false;
  }

  @Override
  public void close() {
    closed = true;
    byAddress.values().forEach(LazyGpu::close);
  }
}
