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
}
