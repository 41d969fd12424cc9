package dev.sortie.internal.keys;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Finds a row's range with Spark's comparator, which reads no more of the keys than it must.
 *
 * @param bounds distinct ascending rows of the keys' values
 */
public record RangeFinder(List<SortOrder> order, List<UnsafeRow> bounds) implements Serializable {
  /** Gives a row whose only field is the number of bounds before the given one. */
  public Function<InternalRow, UnsafeRow> open(int partition) {
    UnsafeProjection keys =
        KeyEvaluator.projection(order.stream().map(SortOrder::child).toList(), partition);
    var ranges =
        new RangeBounds<>(bounds.toArray(InternalRow[]::new), KeyEvaluator.orderingOfValues(order));
    UnsafeRow range = UnsafeRow.createFromByteArray(2 * Long.BYTES, 1);
    return row -> {
      range.setInt(0, ranges.getPartition(keys.apply(row)));
      return range;
    };
  }
}
