package dev.sortie.arrow.internal.metrics;

/** What one operator has done in one task. Times are in nanoseconds. */
public final class OperatorStatistics {
  /** Runs that were sorted or partitioned on each back end. */
  public long gpuRuns;

  public long cpuRuns;

  /** GPU calls that failed, and were repeated smaller or on the CPU. */
  public long gpuFaults;

  public long outputRows;
  public long loadNanos;
  public long sortNanos;
  public long mergeNanos;
  public long copyNanos;
  public long waitNanos;

  /** The largest run with its scratch. */
  public long peakNativeBytes;

  public long peakHeapBytes;
  public long peakOffHeapBytes;
  public long peakDeviceBytes;
  public long spilledBytes;
  public long spilledDiskBytes;

  /**
   * The budgets under which a sort that merged would have been one run; 0 for one that sufficed.
   */
  public long wantedHostBudget;

  public long wantedDeviceBudget;
}
