package dev.sortie.arrow.internal.metrics;

/** Events that a user should hear of. Each may be reported many times. */
public interface Notices {
  /** What an error calls the choice of nothing but a GPU. */
  default String gpuDemander() {
    return "the caller";
  }

  /** A GPU allocation failed, so a run is split, or moves to the CPU. */
  default void deviceOutOfMemory(String cause) {}

  /** A GPU has failed for good. */
  default void deviceLost(String cause) {}

  /**
   * A sort took several runs because of the host's budget, and would take one with this. Their rows
   * take {@code mergedBytes}.
   */
  default void hostBudgetLimitsRuns(long wantedBudgetBytes, long mergedBytes) {}

  /** The same for the device's budget. */
  default void deviceBudgetLimitsRuns(long wantedBudgetBytes, long mergedBytes) {}
}
