package dev.sortie.internal.operators;

import dev.sortie.internal.compat.Shuffles.RowChecksums;
import dev.sortie.internal.exchange.BlockShuffle;
import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.PackedRows;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/** Selects the first rows of each partition, and then the first of those in one more. */
public final class SortieTopKExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private static final long MAX_DRIVER_ROWS = 100_000;

  private final TakeOrderedAndProjectExec stock;

  private SortieTopKExec(TakeOrderedAndProjectExec stock) {
    this.stock = stock;
  }

  /** As {@link SortieExchangeExec#of}. */
  public static SparkPlan of(TakeOrderedAndProjectExec stock) {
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
    return results(candidates(false));
  }

  private RDD<InternalRow> results(RDD<InternalRow> candidates) {
    RDD<InternalRow> best = candidates;
    if (best.getNumPartitions() > 1) {
      BlockShuffle toOne =
          new BlockShuffle(
              OperatorInput.ofRows(best), Routing.single(columns()), setup(), RowChecksums.NONE);
      best = first(selection(false).ofBlocks(toOne.read().blocks(), Optional.empty()));
    }
    Results results = results();
    return Scala.mapPartitions(eagerly(best), InternalRow.class, (index, rows) -> results.of(rows));
  }

  /**
   * For a few rows, merging on the driver saves a stage. It would compare rows that Spark does not,
   * though, so it is not for keys that can fail.
   */
  @Override
  public InternalRow[] executeCollect() {
    return executeQuery(
        () -> {
          RDD<InternalRow> best = candidates(true);
          boolean few = (long) best.getNumPartitions() * stock.limit() <= MAX_DRIVER_ROWS;
          return few && !layout().keysMayFail()
              ? mergeOnDriver(best)
              : PackedRows.collect(results(best), output().size()).toArray(InternalRow[]::new);
        });
  }

  private InternalRow[] mergeOnDriver(RDD<InternalRow> best) {
    List<UnsafeRow> rows =
        new DriverTopK(layout().sparkOrdering(), stock.limit()).firstOf(best, columns().size());
    Results results = results();
    List<InternalRow> collected = new ArrayList<>();
    Scala.javaIterator(results.of(Scala.iterator(List.<InternalRow>copyOf(rows))))
        .forEachRemaining(row -> collected.add(row.copy()));
    reportFromDriver(results.count);
    return collected.toArray(InternalRow[]::new);
  }

  /**
   * The first rows of each partition, of which there is at least one. Spark stops early in a sorted
   * partition, unless that is the only one and the rows are not collected.
   */
  private RDD<InternalRow> candidates(boolean collected) {
    boolean isSorted = SortOrder.orderingSatisfies(child().outputOrdering(), stock.sortOrder());
    List<SortOrder> keys = Scala.list(stock.sortOrder());
    OperatorInput input =
        isSorted ? Inputs.readingNoFurtherThanAsked(child(), keys) : Inputs.of(child(), keys);
    if (input.partitions() == 0 || stock.limit() == 0) {
      return sparkContext().parallelize(Scala.seq(List.of()), 1, Scala.tag(InternalRow.class));
    }
    boolean stopsEarly = isSorted && (collected || input.partitions() > 1);
    return first(selection(stopsEarly).of(input));
  }

  private PartitionSorter selection(boolean stopsEarly) {
    return new PartitionSorter(SortSpec.ofFirstRows(layout(), setup(), stock.limit(), stopsEarly));
  }

  private RDD<InternalRow> first(RDD<InternalRow> sorted) {
    int limit = stock.limit();
    return Scala.mapPartitions(sorted, InternalRow.class, (index, rows) -> rows.take(limit));
  }

  private List<Attribute> columns() {
    return Scala.list(child().output());
  }

  private RowLayout layout() {
    return RowLayout.ofSort(columns(), Scala.list(stock.sortOrder()));
  }

  private Results results() {
    List<Expression> projection =
        Scala.list(stock.projectList()).stream().map(Expression.class::cast).toList();
    return new Results(projection, columns(), stock.offset(), metrics().apply("numOutputRows"));
  }

  /** Turns the first rows into the query's. */
  private record Results(
      List<Expression> projection, List<Attribute> columns, int offset, SQLMetric count)
      implements Serializable {

    Iterator<InternalRow> of(Iterator<InternalRow> first) {
      UnsafeProjection project = UnsafeProjection.create(Scala.seq(projection), Scala.seq(columns));
      project.initialize(0);
      return first
          .drop(offset)
          .map(
              row -> {
                count.add(1);
                return project.apply(row);
              });
    }
  }
}
