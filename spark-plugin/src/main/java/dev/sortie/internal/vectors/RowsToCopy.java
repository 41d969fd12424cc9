package dev.sortie.internal.vectors;

import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/** Which rows of a vector are being copied: all from some row on, or those of a selection. */
final class RowsToCopy {
  private int @Nullable [] selected;
  private int from;

  /** Returns the vector that {@link #at} counts in. */
  ColumnVector open(ColumnVector vector, int first) {
    from = first;
    if (vector instanceof SelectedVector selection) {
      selected = selection.rows;
      return selection.whole;
    }
    selected = null;
    return vector;
  }

  boolean startAtFirst() {
    return from == 0;
  }

  int at(int index) {
    return selected == null ? from + index : selected[from + index];
  }
}
