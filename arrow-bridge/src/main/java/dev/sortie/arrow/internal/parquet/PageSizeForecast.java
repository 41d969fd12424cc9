package dev.sortie.arrow.internal.parquet;

/** What rows will take as pages, going by the last that were encoded. */
final class PageSizeForecast {
  private double storedShare = 1;
  private double plainShare = 1;
  private boolean hasLearned;

  void learn(long rowBytes, long storedBytes, long plainBytes) {
    storedShare = (double) storedBytes / rowBytes;
    plainShare = (double) plainBytes / rowBytes;
    hasLearned = true;
  }

  boolean hasLearned() {
    return hasLearned;
  }

  long storedBytes(long rowBytes) {
    return (long) (storedShare * rowBytes);
  }

  long plainBytes(long rowBytes) {
    return (long) (plainShare * rowBytes);
  }
}
