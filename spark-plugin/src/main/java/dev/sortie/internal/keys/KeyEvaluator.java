package dev.sortie.internal.keys;

import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Has Spark evaluate some of an order's keys into a row of their own, and compare such rows. */
public final class KeyEvaluator {
  private final UnsafeProjection projection;
  private final BaseOrdering ordering;

  private KeyEvaluator(List<SortOrder> keys, UnsafeProjection projection) {
    this.projection = projection;
    ordering = orderingOfValues(keys);
  }

  /** For bound keys that Spark evaluates in its comparator. */
  public static KeyEvaluator of(List<SortOrder> keys, int partition) {
    return new KeyEvaluator(keys, asCompared(keys, partition));
  }

  private static List<Expression> values(List<SortOrder> keys) {
    return keys.stream().map(SortOrder::child).toList();
  }

  private static UnsafeProjection asCompared(List<SortOrder> keys, int partition) {
    UnsafeProjection projection = new UnsharedProjection().createObject(values(keys));
    projection.initialize(partition);
    return projection;
  }

  public static UnsafeProjection projection(List<Expression> values, int partition) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.<Expression>seq(values));
    projection.initialize(partition);
    return projection;
  }

  /** Compares rows that begin with the values of these keys. */
  static BaseOrdering orderingOfValues(List<SortOrder> keys) {
    List<SortOrder> byField = new ArrayList<>();
    for (SortOrder key : keys) {
      byField.add(byField(byField.size(), key));
    }
    return RowLayout.orderingOf(byField);
  }

  /** The same order, of rows that have the key's value in this field. */
  public static SortOrder byField(int field, SortOrder key) {
    return RowLayout.withValue(key, new BoundReference(field, key.dataType(), true));
  }

  /** The result is valid until the next call. */
  public UnsafeRow evaluate(InternalRow row) {
    return projection.apply(row);
  }

  public BaseOrdering ordering() {
    return ordering;
  }
}
