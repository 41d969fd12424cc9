package dev.sortie.internal.ties;

import dev.sortie.internal.keys.RowLayout;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.jspecify.annotations.Nullable;

/**
 * Spark's comparator, which evaluates a key only for rows that tie on those before it. It is
 * compiled only once a comparison needs it. A row must not be compared with itself, since that
 * evaluates keys that Spark might not.
 */
public final class KeyComparator implements Comparator<InternalRow> {
  final List<SortOrder> keys;

  private final @Nullable DeferredFailure failure;
  private @Nullable BaseOrdering ordering;

  /** Takes bound keys, and if their errors are not to be raised at once, where those go. */
  public KeyComparator(List<SortOrder> keys, @Nullable DeferredFailure failure) {
    this.keys = keys;
    this.failure = failure;
  }

  @Override
  public int compare(InternalRow left, InternalRow right) {
    if (keys.isEmpty()) {
      return 0;
    }
    if (ordering == null) {
      ordering = RowLayout.orderingOf(keys);
    }
    try {
      return ordering.compare(left, right);
    } catch (Exception e) {
      if (failure == null || !DeferredFailure.isRepeatable(e)) {
        throw e;
      }
      return failure.compareAndNote(left, right);
    }
  }
}
