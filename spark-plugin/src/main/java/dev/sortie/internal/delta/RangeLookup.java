package dev.sortie.internal.delta;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.vectors.ColumnForm;
import java.util.Collections;
import java.util.List;
import org.apache.spark.Partitioner;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Counts the bounds that come before a row's only field, or 0 for a null. Generated code calls it.
 */
public final class RangeLookup extends Partitioner {
  private static final long serialVersionUID = 1L;

  private final List<UnsafeRow> bounds;
  private final DataType type;
  private final LazilyGeneratedOrdering ordering;

  /** The bounds again, if they are integers, dates or times. */
  private final long @Nullable [] integers;

  /** Takes distinct bounds in the ascending order of a column. */
  RangeLookup(SortOrder order, List<UnsafeRow> bounds) {
    this.bounds = bounds;
    type = order.dataType();
    ordering =
        new LazilyGeneratedOrdering(
            Scala.seq(List.of(order)), Scala.seq(List.of((Attribute) order.child())));
    integers =
        ColumnForm.of(type) == ColumnForm.INT || ColumnForm.of(type) == ColumnForm.LONG
            ? bounds.stream().mapToLong(this::integer).toArray()
            : null;
  }

  private long integer(InternalRow row) {
    return ((Number) row.get(0, type)).longValue();
  }

  @Override
  public int numPartitions() {
    return bounds.size() + 1;
  }

  @Override
  public int getPartition(Object key) {
    InternalRow row = (InternalRow) key;
    if (row.isNullAt(0) || bounds.isEmpty()) {
      return 0;
    }
    if (integers != null) {
      return countBelow(integers, integer(row));
    }
    int found = Collections.<InternalRow>binarySearch(bounds, row, ordering);
    return found >= 0 ? found : ~found;
  }

  /** A binary search with no branch to mispredict. */
  private static int countBelow(long[] sorted, long value) {
    int first = 0;
    for (int size = sorted.length; size > 1; size -= size / 2) {
      first = sorted[first + size / 2] < value ? first + size / 2 : first;
    }
    return sorted[first] < value ? first + 1 : first;
  }
}
