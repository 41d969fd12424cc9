package dev.sortie.assess.internal.cost;

/** An estimate, and the two ends of its range. */
public record Bounds(double low, double likeliest, double high) {
  public static final Bounds ZERO = new Bounds(0, 0, 0);

  /** For errors that go together, as those of one query's runs do. */
  public Bounds plus(Bounds other) {
    return new Bounds(low + other.low, likeliest + other.likeliest, high + other.high);
  }

  /** Takes these as seconds saved. */
  public Bounds asSpeedUpOf(double taskSeconds) {
    return taskSeconds == 0
        ? new Bounds(1, 1, 1)
        : new Bounds(
            taskSeconds / (taskSeconds - low),
            taskSeconds / (taskSeconds - likeliest),
            taskSeconds / (taskSeconds - high));
  }
}
