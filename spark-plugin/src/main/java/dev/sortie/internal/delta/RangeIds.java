package dev.sortie.internal.delta;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RangeBounds;
import dev.sortie.internal.vectors.ColumnForm;
import java.util.List;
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
public final class RangeIds extends RangeBounds<InternalRow> {
  private static final long serialVersionUID = 1L;

  private final DataType type;

  /** The bounds again, if they are integers, dates or times. These take a quarter of the time. */
  private final long @Nullable [] integers;

  /** Takes distinct bounds in the ascending order of a column. */
  RangeIds(SortOrder order, List<UnsafeRow> bounds) {
    super(
        bounds.toArray(InternalRow[]::new),
        new LazilyGeneratedOrdering(
            Scala.seq(List.of(order)), Scala.seq(List.of((Attribute) order.child()))));
    type = order.dataType();
    boolean isInteger =
        ColumnForm.of(type) == ColumnForm.INT || ColumnForm.of(type) == ColumnForm.LONG;
    integers = isInteger ? bounds.stream().mapToLong(this::integer).toArray() : null;
  }

  private long integer(InternalRow row) {
    return ((Number) row.get(0, type)).longValue();
  }

  @Override
  public int getPartition(Object key) {
    InternalRow row = (InternalRow) key;
    if (row.isNullAt(0) || numPartitions() == 1) {
      return 0;
    }
    return integers == null ? super.getPartition(row) : countBelow(integers, integer(row));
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
