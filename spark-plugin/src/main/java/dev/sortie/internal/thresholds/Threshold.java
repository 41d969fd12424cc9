package dev.sortie.internal.thresholds;

import org.apache.spark.sql.catalyst.InternalRow;

/** Knows, from the rows so far, that some later ones cannot be wanted. */
public interface Threshold {
  /** Whether the row may be wanted. If so, later rows may have to beat it. */
  boolean admits(InternalRow row);

  /** Whether so many next rows pass unseen. If not, each is to be shown to {@link #admits}. */
  boolean admitsUnseen(int rows);

  /** Frees its memory, once the input has ended. */
  default void clear() {}
}
