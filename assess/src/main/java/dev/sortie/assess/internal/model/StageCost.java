package dev.sortie.assess.internal.model;

/**
 * What a stage's time goes to. Each kind has its cost in stock Spark, in nanoseconds a unit, and
 * the share of that which Sortie's CPU back end still takes. docs/assess.md says how both were
 * fitted.
 */
public enum StageCost {
  ROWS_SHUFFLED(310, 0.15),
  BYTES_SHUFFLED(3.6, 0.42),
  SHUFFLE_BLOCKS(350_000, 0.083),
  ROWS_FETCHED(39, 0.097),
  BYTES_FETCHED(0.68, 0.42),
  ROWS_SORTED(220, 0.18),
  BYTES_SORTED(0.92, 0.81),
  NANOS_SORTING(1, 0.12),
  ROWS_INTO_TOP_K(200, 0.1),
  /** The rest is the same with Sortie. */
  NANOS_SCANNING(1, 1),
  BYTES_PARSED(17, 1),
  BYTES_WRITTEN(11, 1),
  ROWS_WRITTEN(97, 1),
  ROWS_OF_OTHER_OPERATORS(350, 1),
  TASKS(15_000_000, 1);

  final double nanos;
  final double keptShare;

  StageCost(double nanos, double keptShare) {
    this.nanos = nanos;
    this.keptShare = keptShare;
  }

  boolean isTaken() {
    return compareTo(NANOS_SCANNING) < 0;
  }

  boolean isByTheByte() {
    return this == BYTES_SHUFFLED || this == BYTES_FETCHED || this == BYTES_SORTED;
  }
}
