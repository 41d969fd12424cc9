package dev.sortie.assess.internal.model;

/** The two ends of an estimate. */
public record Bounds(double low, double high) {
  static final Bounds ZERO = new Bounds(0, 0);

  /** A speed-up's ends are 1.6 times apart. Two runs of one query can differ by most of that. */
  private static final double WIDTH = Math.sqrt(1.6) - 1e-9;

  /** The seconds saved, around the model's figure. */
  static Bounds ofSaving(double taskSeconds, double savedSeconds) {
    double left = taskSeconds - savedSeconds;
    return new Bounds(taskSeconds - left * WIDTH, taskSeconds - left / WIDTH);
  }

  Bounds plus(Bounds other) {
    return new Bounds(low + other.low, high + other.high);
  }

  double middle() {
    return (low + high) / 2;
  }

  /** Takes these as seconds saved. */
  Bounds asSpeedUpOf(double taskSeconds) {
    return taskSeconds == 0
        ? new Bounds(1, 1)
        : new Bounds(taskSeconds / (taskSeconds - low), taskSeconds / (taskSeconds - high));
  }
}
