package dev.sortie.internal.plan;

import dev.sortie.internal.Scala;
import dev.sortie.internal.compat.Shuffles.RowChecksums;
import dev.sortie.internal.rows.RowLayout;
import dev.sortie.internal.shuffle.BlockShuffle;
import dev.sortie.internal.shuffle.Routing;
import dev.sortie.internal.task.OperatorSetup;
import dev.sortie.internal.task.SortSpec;
import dev.sortie.internal.task.SortedPartitions;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Map;

/** Selects the first rows of each partition, and then the first of those in one more. */
public final class SortieTopKExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private final TakeOrderedAndProjectExec stock;

  private SortieTopKExec(TakeOrderedAndProjectExec stock) {
    this.stock = stock;
  }

  /** As {@link SortieExchangeExec#of}. */
  static SparkPlan of(TakeOrderedAndProjectExec stock) {
    return new SortieTopKExec(stock);
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieTopKExec((TakeOrderedAndProjectExec) other);
  }

  @Override
  Map<String, SQLMetric> stockMetrics() {
    return stock.metrics();
  }

  @Override
  public String simpleString(int maxFields) {
    return stock.simpleString(maxFields).replaceFirst("^\\w+", nodeName());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<?> input = Inputs.of(child());
    if (input.getNumPartitions() == 0 || stock.limit() == 0) {
      return sparkContext().parallelize(Scala.seq(List.of()), 1, Scala.tag(InternalRow.class));
    }
    List<Attribute> columns = Scala.list(child().output());
    // Spark's top-k evaluates even the first key only when it compares two rows.
    RowLayout layout = new RowLayout(columns, Scala.list(stock.sortOrder()), 0);
    OperatorSetup setup = setup();
    boolean isSorted = SortOrder.orderingSatisfies(child().outputOrdering(), stock.sortOrder());
    RDD<InternalRow> best = first(input, new SortSpec(layout, setup, stock.limit(), isSorted));
    if (input.getNumPartitions() > 1) {
      RDD<?> gathered =
          new BlockShuffle(best, Routing.single(columns), setup, RowChecksums.NONE).read();
      best = first(gathered, new SortSpec(layout, setup, stock.limit(), false));
    }
    return project(best, columns, setup.metric("numOutputRows"));
  }

  private static RDD<InternalRow> first(RDD<?> input, SortSpec spec) {
    return Scala.mapPartitions(
        Inputs.sorted(input, new SortedPartitions(spec)),
        InternalRow.class,
        (index, rows) -> rows.take((int) spec.limit()));
  }

  private RDD<InternalRow> project(
      RDD<InternalRow> best, List<Attribute> columns, SQLMetric count) {
    List<Expression> results =
        Scala.list(stock.projectList()).stream().map(Expression.class::cast).toList();
    int offset = stock.offset();
    return Scala.mapPartitions(
        best,
        InternalRow.class,
        (index, rows) -> {
          UnsafeProjection projection =
              UnsafeProjection.create(Scala.seq(results), Scala.seq(columns));
          projection.initialize(index);
          return rows.drop(offset)
              .map(
                  row -> {
                    count.add(1);
                    return projection.apply(row);
                  });
        });
  }
}
