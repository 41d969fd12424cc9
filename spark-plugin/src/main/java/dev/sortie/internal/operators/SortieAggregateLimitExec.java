package dev.sortie.internal.operators;

import static dev.sortie.internal.operators.SortieGroupLimitExec.OUTPUT_ROWS;
import static dev.sortie.internal.operators.SortieGroupLimitExec.counted;
import static dev.sortie.internal.operators.SortieGroupLimitExec.limitMetrics;
import static dev.sortie.internal.operators.SortieGroupLimitExec.sortSetup;

import dev.sortie.internal.aggregates.OneRow;
import dev.sortie.internal.aggregates.PickedRows;
import dev.sortie.internal.aggregates.PickingFunctions;
import dev.sortie.internal.bypass.ColumnBypass;
import dev.sortie.internal.exchange.ExchangeOutputRdd;
import dev.sortie.internal.groups.PartialLimit;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * A group limit of one that stands for a step of a sort aggregate, and for the sort under it if
 * that has just the group's keys.
 *
 * <p>Each step has Spark's output in the plan, so either may be left to Spark. Between two of
 * Sortie's, the rows that move are the {@link PickedRows}.
 */
public final class SortieAggregateLimitExec extends PartitionSortExec {
  private static final long serialVersionUID = 1L;

  /** Where its input comes from, and what order its output has. */
  enum Place {
    /** Its child's rows are in order. */
    OVER_SORTED_ROWS,
    SORTING,
    /** Its parent is Sortie's exchange, which takes the groups in any order. */
    BEFORE_EXCHANGE
  }

  private final SortAggregateExec stock;
  private final Place place;

  private SortieAggregateLimitExec(SortAggregateExec stock, Place place) {
    this.stock = stock;
    this.place = place;
  }

  /** For a plan whose sorts are Sortie's. */
  public static SparkPlan replaceIn(SparkPlan plan) {
    return replace(plan, plan);
  }

  private static SparkPlan replace(SparkPlan plan, SparkPlan parent) {
    SparkPlan node = Rewrites.mapChildren(plan, child -> replace(child, plan));
    if (node instanceof ProjectExec project
        && project.child() instanceof SortieAggregateLimitExec last
        && !isPartial(last.stock)) {
      return PickedRows.absorb(project, last.stock)
          .map(both -> Rewrites.inPlaceOf(node, last.standInFor(both)))
          .orElse(node);
    }
    // Where the exchange is Spark's, something can see its exact sizes.
    boolean feedsOurs = parent instanceof ReplacementExec || parent instanceof SortAggregateExec;
    return node instanceof SortAggregateExec aggregate
            && PickingFunctions.areAllOf(aggregate)
            && refusal(aggregate).isEmpty()
            && (feedsOurs || !isPartial(aggregate))
        ? Rewrites.inPlaceOf(node, of(aggregate, parent))
        : node;
  }

  /** Says why an aggregate whose functions each pick a row is not replaced, whatever its parent. */
  public static Optional<String> refusal(SortAggregateExec aggregate) {
    return PickingFunctions.refusal(aggregate)
        .or(
            () ->
                aggregate.child() instanceof SortieSortExec
                        || aggregate.child() instanceof SortieAggregateLimitExec
                    ? Optional.empty()
                    : Optional.of("its input does not come straight from a sort of Sortie's"));
  }

  public boolean isPartial() {
    return isPartial(stock);
  }

  private static boolean isPartial(SortAggregateExec aggregate) {
    return aggregate.requiredChildDistributionExpressions().isEmpty();
  }

  private static SparkPlan of(SortAggregateExec aggregate, SparkPlan parent) {
    if (!(aggregate.child() instanceof SortieSortExec ours
        && ours.stock() instanceof SortExec sort
        && SortOrder.orderingSatisfies(
            aggregate.requiredChildOrdering().head(), sort.sortOrder()))) {
      return new SortieAggregateLimitExec(aggregate, Place.OVER_SORTED_ROWS);
    }
    boolean feedsExchange =
        isPartial(aggregate)
            && parent instanceof Exchange
            && parent.outputPartitioning() instanceof HashPartitioning
            && new PickedRows(aggregate).suitAnExchange();
    return new SortieAggregateLimitExec(
        aggregate.withNewChildInternal(sort.child()),
        feedsExchange ? Place.BEFORE_EXCHANGE : Place.SORTING);
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieAggregateLimitExec((SortAggregateExec) other, place);
  }

  @Override
  public String nodeName() {
    return place == Place.OVER_SORTED_ROWS ? "SortieGroupRow" : "SortieGroupLimit";
  }

  @Override
  public String simpleString(int maxFields) {
    return stock.simpleString(maxFields).replaceFirst("^\\w+", nodeName());
  }

  @Override
  public String verboseString(int maxFields) {
    return stock.verboseString(maxFields).replaceFirst("^\\w+", nodeName());
  }

  @Override
  public AttributeSet producedAttributes() {
    return stock.producedAttributes();
  }

  @Override
  Map<String, SQLMetric> stockMetrics() {
    return limitMetrics(this);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return place == Place.BEFORE_EXCHANGE ? Scala.seq(List.of()) : stock.outputOrdering();
  }

  /** Spark's aggregate over Sortie's sort, as a step before Spark's exchange is planned. */
  public SparkPlan unfused() {
    return place == Place.OVER_SORTED_ROWS
        ? stock
        : stock.withNewChildInternal(
            new SortieSortExec(
                new SortExec(stock.requiredChildOrdering().head(), false, child(), 0)));
  }

  /** The rows that it gives its exchange, if they are not its output. */
  Optional<PickedRows> shuffledRows() {
    return place == Place.BEFORE_EXCHANGE ? Optional.of(new PickedRows(stock)) : Optional.empty();
  }

  /** Those rows, with columns still as columns. */
  OperatorInput candidates() {
    PickedRows picked = new PickedRows(stock);
    return Inputs.of(child(), picked.keys())
        .through(
            new PartialLimit(
                picked.choice(),
                sortSetup(this),
                ColumnBypass.isReadable(child().schema()),
                longMetric(OUTPUT_ROWS)));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    if (isPartial(stock)) {
      PickedRows picked = new PickedRows(stock);
      return picked.asBuffers(pick(picked));
    }
    if (child() instanceof SortieAggregateLimitExec partial && isPartial(partial.stock)) {
      PickedRows picked = new PickedRows(partial.stock);
      return picked.asResults(counted(this, partial.pick(picked)), stock);
    }
    // Only now is it known which exchange this reads, since Spark may reuse another.
    Optional<PickedRows> shuffled =
        Inputs.unwrapped(child()) instanceof SortieExchangeExec exchange
            ? exchange.pickedRows()
            : Optional.empty();
    PickedRows picked = shuffled.orElseGet(() -> new PickedRows(stock));
    return picked.asResults(shuffled.isPresent() ? pickFromBlocks(picked) : pick(picked), stock);
  }

  private RDD<InternalRow> pick(PickedRows picked) {
    OneRow choice = picked.choice();
    return best(
        choice,
        place == Place.OVER_SORTED_ROWS
            ? child().execute()
            : Inputs.sorted(child(), picked.keys(), endable(choice.newSort(sortSetup(this)))));
  }

  private RDD<InternalRow> pickFromBlocks(PickedRows picked) {
    OneRow choice = picked.choice();
    ExchangeOutputRdd rows =
        (ExchangeOutputRdd)
            child().execute().<InternalRow>firstParent(Scala.tag(InternalRow.class));
    return best(
        choice, endable(choice.newSort(sortSetup(this))).ofBlocks(rows.blocks(), Optional.empty()));
  }

  /** Spark's aggregate reads its input even if no row is asked for. */
  private RDD<InternalRow> best(OneRow choice, RDD<InternalRow> sorted) {
    return counted(
        this,
        Scala.mapPartitions(
            eagerly(sorted), InternalRow.class, (index, rows) -> choice.ofSorted(rows)));
  }
}
