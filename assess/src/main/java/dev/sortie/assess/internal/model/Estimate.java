package dev.sortie.assess.internal.model;

/** What Sortie would save of some task time, on the CPU and with a GPU. */
public record Estimate(
    double taskSeconds,
    Bounds cpuSavedSeconds,
    Bounds gpuSavedSeconds,
    Bounds cpuSpeedUp,
    Bounds gpuSpeedUp) {
  static final Estimate NOTHING = of(0, Bounds.ZERO, Bounds.ZERO);

  /** A smaller saving is lost in the differences between runs. */
  private static final double LEAST_NOTICED_SPEED_UP = 1.05;

  static Estimate of(double taskSeconds, Bounds onCpu, Bounds onGpu) {
    return new Estimate(
        taskSeconds, onCpu, onGpu, onCpu.asSpeedUpOf(taskSeconds), onGpu.asSpeedUpOf(taskSeconds));
  }

  Estimate plus(Estimate other) {
    return of(
        taskSeconds + other.taskSeconds,
        cpuSavedSeconds.plus(other.cpuSavedSeconds),
        gpuSavedSeconds.plus(other.gpuSavedSeconds));
  }

  public boolean gainsNothing() {
    return Math.sqrt(gpuSpeedUp.low() * gpuSpeedUp.high()) < LEAST_NOTICED_SPEED_UP;
  }
}
