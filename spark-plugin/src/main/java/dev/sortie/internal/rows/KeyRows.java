package dev.sortie.internal.rows;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Has Spark evaluate some of an order's keys into a row of their own, and compare such rows. */
public final class KeyRows {
  private final List<SortOrder> keys;
  private final UnsafeProjection projection;
  private final BaseOrdering ordering;
  private final @Nullable UnsafeRow failed;

  private KeyRows(List<SortOrder> keys, UnsafeProjection projection, @Nullable UnsafeRow failed) {
    this.keys = keys;
    this.failed = failed;
    this.projection = projection;
    ordering = orderingOfValues(keys);
  }

  /** For bound keys that Spark evaluates in its comparator. */
  public static KeyRows of(List<SortOrder> keys, int partition) {
    return new KeyRows(keys, asCompared(keys, partition), null);
  }

  /** For a full sort's first keys, since Spark evaluates the first in a projection. */
  public static KeyRows projected(List<SortOrder> keys, int partition) {
    return new KeyRows(keys, projection(values(keys), partition), null);
  }

  /**
   * A row whose keys are sure to fail again raises nothing here, and comes before all the others.
   */
  public static KeyRows failingFirst(List<SortOrder> keys, int partition) {
    List<SortOrder> marked = new ArrayList<>(keys);
    marked.add(
        0,
        new SortOrder(
            new Literal(true, DataTypes.BooleanType),
            Ascending$.MODULE$,
            NullsFirst$.MODULE$,
            Scala.seq(List.of())));
    int fields = marked.size();
    UnsafeRow nulls =
        UnsafeRow.createFromByteArray(
            UnsafeRow.calculateBitSetWidthInBytes(fields) + Long.BYTES * fields, fields);
    IntStream.range(0, fields).forEach(nulls::setNullAt);
    return new KeyRows(marked, asCompared(marked, partition), nulls);
  }

  private static List<Expression> values(List<SortOrder> keys) {
    return keys.stream().map(SortOrder::child).toList();
  }

  private static UnsafeProjection asCompared(List<SortOrder> keys, int partition) {
    UnsafeProjection projection = new ShortCircuitProjection().createObject(values(keys));
    projection.initialize(partition);
    return projection;
  }

  static UnsafeProjection projection(List<Expression> values, int partition) {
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
    BoundReference value = new BoundReference(field, key.dataType(), true);
    return new SortOrder(value, key.direction(), key.nullOrdering(), Scala.seq(List.of()));
  }

  /** The result is valid until the next call. */
  public UnsafeRow evaluate(InternalRow row) {
    try {
      return projection.apply(row);
    } catch (Exception e) {
      if (failed == null || !isRepeatable(e)) {
        throw e;
      }
      return failed;
    }
  }

  /** Spark's own functions fail on a value every time. It wraps a user's failure, which may not. */
  private static boolean isRepeatable(Exception error) {
    return error instanceof SparkThrowable && error.getCause() == null;
  }

  public BaseOrdering ordering() {
    return ordering;
  }

  public int fields() {
    return keys.size();
  }

  List<DataType> types() {
    return keys.stream().map(SortOrder::dataType).toList();
  }

  /** For a sort of rows that stay rows, by these keys. */
  public SortSchema schema() {
    return new SortSchema(
        Storage.columnTypes(types()),
        0,
        IntStream.range(0, keys.size()).mapToObj(i -> RowLayout.keyIn(i, keys.get(i))).toList());
  }
}
