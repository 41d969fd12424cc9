package dev.sortie.internal.task;

import dev.sortie.arrow.internal.BatchView;
import dev.sortie.internal.rows.RowLayout;
import dev.sortie.internal.rows.RowWriter;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The kth row so far. Later rows that are not before it are dropped with only their keys read. */
final class Threshold {
  private final RowLayout layout;
  private final RowWriter writer;
  private final UnsafeRow kth;
  private @Nullable BaseOrdering ordering;
  private boolean isSet;

  Threshold(RowLayout layout) {
    this.layout = layout;
    writer = new RowWriter(layout.payloadTypes());
    kth = writer.newRow();
  }

  void lowerTo(BatchView row) {
    writer.write(row);
    writer.point(kth, 0);
    isSet = true;
  }

  boolean isSet() {
    return isSet;
  }

  boolean admits(InternalRow row) {
    if (!isSet) {
      return true;
    }
    if (ordering == null) {
      ordering = layout.sparkOrdering();
    }
    try {
      return ordering.compare(row, kth) < 0;
    } catch (Exception e) {
      // Spark might never compare these two. If the error matters, the sorted rows will show it.
      return true;
    }
  }
}
