package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.Bounds;
import dev.sortie.assess.internal.cost.Forecast;

/** What Sortie would save of some task time, on the CPU and with a GPU. A loss is negative. */
public record Estimate(
    double taskSeconds,
    Bounds cpuSavedSeconds,
    Bounds gpuSavedSeconds,
    Bounds cpuSpeedUp,
    Bounds gpuSpeedUp) {
  public static final Estimate NOTHING = of(0, Bounds.ZERO, Bounds.ZERO);

  /** A smaller change is lost in the differences between runs. */
  private static final double LEAST_NOTICED_SPEED_UP = 1.05;

  public static Estimate of(double taskSeconds, Forecast forecast) {
    return of(taskSeconds, forecast.savedSeconds(false), forecast.savedSeconds(true));
  }

  static Estimate of(double taskSeconds, Bounds onCpu, Bounds onGpu) {
    return new Estimate(
        taskSeconds, onCpu, onGpu, onCpu.asSpeedUpOf(taskSeconds), onGpu.asSpeedUpOf(taskSeconds));
  }

  /** For runs of one job, whose errors go together. */
  public Estimate plus(Estimate other) {
    return of(
        taskSeconds + other.taskSeconds,
        cpuSavedSeconds.plus(other.cpuSavedSeconds),
        gpuSavedSeconds.plus(other.gpuSavedSeconds));
  }

  /** Whether Sortie would take nothing, so that there is no range. */
  public boolean changesNothing() {
    return cpuSavedSeconds.equals(Bounds.ZERO);
  }

  boolean gainsNothing() {
    return Math.max(cpuSpeedUp.likeliest(), gpuSpeedUp.likeliest()) < LEAST_NOTICED_SPEED_UP;
  }

  boolean loses() {
    return cpuSpeedUp.likeliest() * LEAST_NOTICED_SPEED_UP < 1;
  }
}
