package dev.sortie.kernels.internal.cpu.parquet;

/** The values of one column's open page. */
interface PageValues {
  byte[] NO_BOUND = {};

  /** A page's values, which are valid until the next are added to any column. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record FinishedValues(ByteList bytes, boolean usesDictionary, byte[] min, byte[] max) {}

  /**
   * Takes the values in these slots of {@link LevelEntries}, which it may overwrite.
   *
   * @param binaryBytes the sum of their lengths, if they are binaries
   */
  void add(long base, long[] slots, int from, int to, long binaryBytes);

  FinishedValues finish(PageScratch scratch);

  /** Starts the next page. */
  void clear();

  /** The heap that it holds, without its dictionary's entries. */
  long heldBytes();
}
