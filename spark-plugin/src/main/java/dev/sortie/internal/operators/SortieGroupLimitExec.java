package dev.sortie.internal.operators;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.bypass.ColumnBypass;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.groups.PartialLimit;
import dev.sortie.internal.groups.RankLimit;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.window.WindowCall;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.window.Partial$;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/** Keeps the first rows of each group. It stands for Spark's group limit and the sort under it. */
public final class SortieGroupLimitExec extends PartitionSortExec {
  private static final long serialVersionUID = 1L;
  static final String OUTPUT_ROWS = "numOutputRows";
  private static final String SORTED_ROWS = "sortedRows";

  /** Over the sort's child. */
  private final WindowGroupLimitExec stock;

  private SortieGroupLimitExec(WindowGroupLimitExec stock) {
    this.stock = stock;
  }

  /**
   * Empty unless the node is a group limit over a sort of its own, whose keys cannot fail, and make
   * the same groups as bytes as they do when compared. A partial one gives up its order, which only
   * an exchange can do without.
   */
  public static Optional<SparkPlan> of(SparkPlan node, SparkPlan parent) {
    if (!(node instanceof WindowGroupLimitExec limit)) {
      return Optional.empty();
    }
    SparkPlan under = limit.child() instanceof SortieSortExec ours ? ours.stock() : limit.child();
    if (!(under instanceof SortExec sort)) {
      return Optional.empty();
    }
    var fused = new SortieGroupLimitExec(limit.withNewChildInternal(sort.child()));
    boolean feedsOurExchange = parent instanceof Exchange && parent instanceof ReplacementExec;
    return sort.sortOrder().equals(fused.order())
            && (!fused.isPartial() || feedsOurExchange)
            && !limit.orderSpec().isEmpty()
            && fused.ranking().isPresent()
            && fused.layout().hasOnlyFreeKeys()
        ? Optional.of(fused)
        : Optional.empty();
  }

  /** Spark's limit over Sortie's sort. */
  public SparkPlan unfused() {
    return stock.withNewChildInternal(new SortieSortExec(new SortExec(order(), false, child(), 0)));
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieGroupLimitExec((WindowGroupLimitExec) other);
  }

  @Override
  Map<String, SQLMetric> stockMetrics() {
    return limitMetrics(this);
  }

  static Map<String, SQLMetric> limitMetrics(SparkPlan limit) {
    return Scala.updated(
        Map$.MODULE$.empty(),
        SORTED_ROWS,
        SQLMetrics.createMetric(limit.sparkContext(), "rows sorted"));
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return isPartial() ? Scala.seq(List.of()) : order();
  }

  public boolean isPartial() {
    return stock.mode() instanceof Partial$;
  }

  private Seq<SortOrder> order() {
    return stock.requiredChildOrdering().head();
  }

  private RowLayout layout() {
    return RowLayout.ofSort(Scala.list(output()), Scala.list(order()));
  }

  private Optional<RankFormula> ranking() {
    return RankFormula.of(stock.rankLikeFunction()).filter(RankFormula::isRunning);
  }

  /** Whether the window only adds the rank that this limits. */
  public boolean ranksAs(WindowExec window) {
    return !isPartial()
        && stock.partitionSpec().equals(window.partitionSpec())
        && stock.orderSpec().equals(window.orderSpec())
        && window.windowExpression().size() == 1
        && WindowCall.rankingOf(window.windowExpression().head()).equals(ranking());
  }

  public RankLimit limit() {
    return new RankLimit(
        layout(), stock.partitionSpec().size(), ranking().orElseThrow(), stock.limit());
  }

  /** A limit's sort counts its rows apart from the limit's own. */
  static OperatorSetup sortSetup(SparkPlan limit) {
    return OperatorSetup.of(
        limit.conf(), Scala.updated(limit.metrics(), OUTPUT_ROWS, limit.longMetric(SORTED_ROWS)));
  }

  /** What a partial limit gives its exchange, with columns still as columns. */
  OperatorInput candidates() {
    return Inputs.of(child(), Scala.list(order()))
        .through(
            new PartialLimit(
                limit(),
                sortSetup(this),
                ColumnBypass.isReadable(schema()),
                longMetric(OUTPUT_ROWS)));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RankLimit limit = limit();
    return counted(
        this,
        Scala.mapPartitions(
            sortChild(limit.newSort(sortSetup(this))),
            InternalRow.class,
            (index, rows) -> limit.ofSorted(rows)));
  }

  static RDD<InternalRow> counted(SparkPlan limit, RDD<InternalRow> rows) {
    SQLMetric count = limit.longMetric(OUTPUT_ROWS);
    return Scala.mapPartitions(
        rows,
        InternalRow.class,
        (index, some) ->
            some.map(
                row -> {
                  count.add(1);
                  return row;
                }));
  }
}
