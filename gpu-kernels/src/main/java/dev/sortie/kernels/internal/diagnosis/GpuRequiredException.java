package dev.sortie.kernels.internal.diagnosis;

import org.jspecify.annotations.Nullable;

/** Only a GPU was allowed to do the work, and none could. */
public final class GpuRequiredException extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  private final GpuObstacle obstacle;
  private final String reason;

  /**
   * @param demander what allowed only a GPU, as the user knows it
   */
  public GpuRequiredException(
      String demander, GpuObstacle obstacle, String reason, @Nullable Throwable cause) {
    super("Sortie may only sort on a GPU (as " + demander + " demands), but " + reason, cause);
    this.obstacle = obstacle;
    this.reason = reason;
  }

  public GpuObstacle obstacle() {
    return obstacle;
  }

  /** The message, without the demand. */
  public String reason() {
    return reason;
  }
}
