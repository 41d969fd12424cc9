package dev.sortie.arrow.internal.device;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.diagnosis.GpuRequiredException;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.BlockSorter;
import dev.sortie.kernels.internal.table.Session;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Picks the back end for each of one operator's calls, and decides what follows a GPU's failure.
 */
public final class BackendCalls {
  /** Smaller copies gain less from pinned memory than pinning a buffer costs. */
  private static final long MIN_PINNED_BYTES = 1 << 20;

  /** A device that cannot spare this much is not worth another split. */
  private static final long MIN_SPLIT_BYTES = 4 << 20;

  /** Where the GPU does the byte work, so many bytes take the CPU as long as ordering a row. */
  private static final int BYTES_PER_ROW = 128;

  private final TaskDevices devices;
  private final boolean gpuRequired;
  private final OperatorStatistics statistics;
  private @Nullable Backend gpu;
  private long deviceLimit;

  /** What became of a call. */
  public enum CallOutcome {
    ON_GPU,
    ON_CPU,
    /** The caller should come back with less, or another way. */
    NOT_DONE
  }

  /**
   * One call to a back end.
   *
   * @param movedBytes about how many bytes a GPU would be sent
   * @param deviceBytes what it needs of a GPU
   */
  public record BackendCall(
      Slab slab,
      long rows,
      long movedBytes,
      ToLongFunction<Backend> deviceBytes,
      Consumer<Session> step) {}

  /** Carries an error of the caller's own through a back end. */
  private static final class HostFailure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    HostFailure(Throwable failure) {
      super(failure);
    }
  }

  public BackendCalls(TaskDevices devices, BackendChoice choice, OperatorStatistics statistics) {
    this.devices = devices;
    this.statistics = statistics;
    gpuRequired = choice == BackendChoice.GPU;
    if (choice != BackendChoice.CPU) {
      GpuRegistry.GpuPick pick = devices.pick();
      gpu = gpuRequired ? pick.gpu() : pick.gpuIfReady();
      if (gpu != null) {
        deviceLimit = gpu.deviceMemory().budget();
      } else if (gpuRequired) {
        throw new GpuRequiredException(
            devices.notices().gpuDemander(),
            pick.obstacle(),
            "there is no usable GPU: " + pick.reason(),
            null);
      }
    }
  }

  /**
   * Runs work that a back end calls back for, whose failure, such as a full disk, is no fault of a
   * GPU's.
   */
  public static void onHost(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | LinkageError | AssertionError e) {
      throw new HostFailure(e);
    }
  }

  public boolean hasGpu() {
    return gpu != null;
  }

  /** For calls that another thread makes, in a session of its own. There must be a GPU. */
  public Backend gpu() {
    return requireNonNull(gpu);
  }

  public boolean fitsDevice(ToLongFunction<Backend> deviceBytes) {
    return gpu == null || deviceBytes.applyAsLong(gpu) <= deviceLimit;
  }

  /** The device's budget that this needs, or 0 if it has that. */
  public long budgetWantedFor(ToLongFunction<Backend> deviceBytes) {
    return gpu != null && deviceBytes.applyAsLong(gpu) > gpu.deviceMemory().budget()
        ? deviceBytes.applyAsLong(gpu)
        : 0;
  }

  /** Empty without a GPU. */
  public Optional<BlockSorter> blockSorter() {
    return gpu == null ? Optional.empty() : devices.session(gpu).blockSorter();
  }

  /**
   * Runs a call on a GPU if that pays, and otherwise or after its failure on the CPU.
   *
   * @param divisible whether the caller could come back with less, once {@link #fitsDevice} has
   *     become stricter
   */
  public CallOutcome run(BackendCall call, boolean divisible) {
    Backend chosen = gpuFor(call);
    return orOnCpu(
        chosen,
        () -> runOrSplit(requireNonNull(chosen), call, divisible),
        () -> call.step.accept(devices.session(devices.cpu())));
  }

  private CallOutcome runOrSplit(Backend chosen, BackendCall call, boolean divisible) {
    try {
      return runOn(chosen, call);
    } catch (DeviceException e) {
      long bytes = call.deviceBytes.applyAsLong(chosen);
      if (!isOutOfMemory(e) || !divisible || bytes < MIN_SPLIT_BYTES) {
        throw e;
      }
      countFault(e);
      deviceLimit = bytes / 2;
      return CallOutcome.NOT_DONE;
    }
  }

  /**
   * Responds to the failure of a call that another thread made on {@link #gpu}, as {@link #run}
   * would.
   *
   * @param failure what the call threw
   */
  public void repeatOnCpu(Throwable failure, Runnable onCpu) {
    orOnCpu(
        gpu(),
        () -> {
          throw unchecked(failure);
        },
        onCpu);
  }

  /**
   * Whether such a call should come back in parts instead, since it only lacked memory and the CPU
   * may not take it. If so, its fault has been counted.
   */
  public boolean mustSplitAfter(Throwable failure) {
    if (gpuRequired && failure instanceof DeviceException fault && isOutOfMemory(fault)) {
      countFault(fault);
      return true;
    }
    return false;
  }

  private CallOutcome orOnCpu(
      @Nullable Backend chosen, Supplier<CallOutcome> onGpu, Runnable onCpu) {
    Throwable unexplained = null;
    if (chosen != null) {
      try {
        return onGpu.get();
      } catch (DeviceException e) {
        giveUp(chosen, e);
      } catch (RuntimeException | LinkageError | AssertionError e) {
        rethrowUnlessCpuMayHelp(e);
        unexplained = e;
      }
    }
    try {
      onCpu.run();
    } catch (HostFailure e) {
      throw unchecked(e.getCause());
    }
    // Only now is it known that the GPU path was at fault, and not the input.
    if (chosen != null && unexplained != null) {
      statistics.gpuFaults++;
      devices.markBroken(chosen, unexplained.toString());
      devices.notices().deviceLost(unexplained.toString());
      gpu = null;
    }
    return CallOutcome.ON_CPU;
  }

  /** For a call that only a GPU makes, and that the caller can do without. */
  public CallOutcome tryOnGpu(BackendCall call) {
    Backend chosen = gpuFor(call);
    try {
      return chosen == null ? CallOutcome.NOT_DONE : runOn(chosen, call);
    } catch (DeviceException e) {
      if (isOutOfMemory(e)) {
        countFault(e);
      } else {
        giveUp(requireNonNull(chosen), e);
      }
    } catch (RuntimeException | LinkageError | AssertionError e) {
      rethrowUnlessCpuMayHelp(e);
      statistics.gpuFaults++;
    }
    return CallOutcome.NOT_DONE;
  }

  /** Whether a GPU would be given a call of this size. */
  public boolean isWorthGpu(long rows, long movedBytes) {
    return gpu != null
        && (gpuRequired || Math.max(rows, movedBytes / BYTES_PER_ROW) >= devices.minGpuRows());
  }

  private @Nullable Backend gpuFor(BackendCall call) {
    return isWorthGpu(call.rows, call.movedBytes) && (gpuRequired || fitsDevice(call.deviceBytes))
        ? gpu
        : null;
  }

  private CallOutcome runOn(Backend chosen, BackendCall call) {
    pinFor(call.slab, call.movedBytes);
    Session session = devices.session(chosen);
    Session.DeviceUse before = session.deviceUse();
    call.step.accept(session);
    countUse(before, session.deviceUse());
    return CallOutcome.ON_GPU;
  }

  /** Pins the slab if that pays for a call that moves so much. */
  public void pinFor(Slab slab, long movedBytes) {
    if (gpu != null && movedBytes >= MIN_PINNED_BYTES) {
      slab.pin(gpu);
    }
  }

  public void countUse(Session.DeviceUse before, Session.DeviceUse after) {
    statistics.waitNanos += after.waitNanos() - before.waitNanos();
    statistics.copyNanos += after.copyNanos() - before.copyNanos();
    statistics.peakDeviceBytes = Math.max(statistics.peakDeviceBytes, after.peakBytes());
  }

  private void rethrowUnlessCpuMayHelp(Throwable error) {
    if (error instanceof HostFailure) {
      throw unchecked(error.getCause());
    }
    if (gpuRequired || error instanceof CancellationException) {
      throw unchecked(error);
    }
  }

  private static RuntimeException unchecked(@Nullable Throwable error) {
    if (error instanceof Error fatal) {
      throw fatal;
    }
    return (RuntimeException) requireNonNull(error);
  }

  private static boolean isOutOfMemory(DeviceException fault) {
    return fault.kind() == DeviceException.FaultKind.OUT_OF_MEMORY;
  }

  private void countFault(DeviceException outOfMemory) {
    statistics.gpuFaults++;
    devices.notices().deviceOutOfMemory(String.valueOf(outOfMemory.getMessage()));
  }

  /**
   * This operator goes on with the CPU, if it may. A GPU that only lacked memory serves the next.
   */
  private void giveUp(Backend chosen, DeviceException fault) {
    statistics.gpuFaults++;
    String cause = String.valueOf(fault.getMessage());
    if (!isOutOfMemory(fault)) {
      devices.markBroken(chosen, cause);
    }
    if (gpuRequired) {
      throw new GpuRequiredException(
          devices.notices().gpuDemander(), fault.obstacle(), "the GPU failed: " + cause, fault);
    }
    if (isOutOfMemory(fault)) {
      devices.notices().deviceOutOfMemory(cause);
    } else {
      devices.notices().deviceLost(cause);
    }
    gpu = null;
  }
}
