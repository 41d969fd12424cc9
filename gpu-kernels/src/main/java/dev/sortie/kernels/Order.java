package dev.sortie.kernels;

/**
 * A direction. Keys that tie keep their input order in both. All NaNs tie and are largest, and -0.0
 * ties with 0.0.
 */
public enum Order {
  ASCENDING,
  DESCENDING
}
