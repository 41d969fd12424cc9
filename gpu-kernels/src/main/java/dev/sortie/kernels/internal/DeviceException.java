package dev.sortie.kernels.internal;

import dev.sortie.kernels.internal.diagnosis.GpuObstacle;

/** A failure of the GPU. The message holds the name of the CUDA error, if there was one. */
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** What the failure means for later calls. */
  public enum FaultKind {
    /** There is no usable GPU: no kernels in this build, no or an old driver, or no fit GPU. */
    UNAVAILABLE,
    /** The GPU could not be opened because of other processes. It may be, later. */
    BUSY,
    /** The call did not get its device memory. A smaller or a later call may. */
    OUT_OF_MEMORY,
    /** Anything else. The context may be poisoned, so the back end is of no further use. */
    BROKEN
  }

  private final FaultKind kind;
  private final GpuObstacle obstacle;

  public DeviceException(FaultKind kind, String message) {
    this(kind, GpuObstacle.OTHER, message);
  }

  public DeviceException(FaultKind kind, GpuObstacle obstacle, String message) {
    super(message);
    this.kind = kind;
    this.obstacle = obstacle;
  }

  public GpuObstacle obstacle() {
    return obstacle;
  }

  public FaultKind kind() {
    return kind;
  }
}
