package dev.sortie.kernels.internal.block;

/**
 * One field of the rows that a {@link RowBuilder} writes. Ranges of rows are asked for in order.
 */
sealed interface FieldReader permits BlockField, ColumnField {
  boolean hasNulls();

  /**
   * A bit for each of {@link PackedIntegers#MOST_SHIFTED_BITS} rows from this one, set if it has a
   * value. The field must have nulls.
   */
  long validity(int row);

  /** Writes each number, zero-extended, so far from its row's start. */
  void writeNumbers(int from, int to, byte[] out, int[] rowStarts, int slot);

  /** Of a 16-byte number. */
  long lowHalf(int row);

  long highHalf(int row);

  /** Of each row's binary; 0 for a null. */
  int[] lengths();

  /** Writes each binary where {@code targets} says, filled up with zeros to whole words. */
  void writeBinaries(int from, int to, byte[] out, int[] targets);
}
