package dev.sortie.internal.operators;

import dev.sortie.internal.aggregates.PickedRows;
import dev.sortie.internal.compat.Partitionings;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.compat.Shuffles.RowChecksums;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.exchange.BlockShuffle;
import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.input.RerunCost;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.scans.KeyScan;
import dev.sortie.internal.scans.Transitions;
import java.util.List;
import java.util.Optional;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleOrigin;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.json4s.JValue;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Map;
import scala.concurrent.Future;

/**
 * Shuffles rows as blocks of columns. It does not sort, so it can be coalesced, split or reused.
 */
public class SortieExchangeExec extends AdaptiveExchange implements ReplacementExec {
  private static final long serialVersionUID = 1L;

  private final ShuffleExchangeExec stock;
  private final Lazy<Map<String, SQLMetric>> metrics = new Lazy<>();
  private final Lazy<OperatorInput> input = new Lazy<>();
  private final Lazy<BlockShuffle> shuffle = new Lazy<>();

  SortieExchangeExec(ShuffleExchangeExec stock) {
    this.stock = stock;
  }

  /** Unlike a constructor, this lets the planner load where this class cannot. */
  public static SparkPlan of(ShuffleExchangeExec stock) {
    return new SortieExchangeExec(stock);
  }

  private OperatorInput input() {
    return input.get(
        () ->
            child() instanceof SortieGroupLimitExec limit && limit.isPartial()
                ? limit.candidates()
                : Inputs.of(child(), Scala.list(stock.expressions())));
  }

  /** What it carries in place of its child's output, if anything. */
  Optional<PickedRows> pickedRows() {
    return child() instanceof SortieAggregateLimitExec limit
        ? limit.shuffledRows()
        : Optional.empty();
  }

  SortieExchangeExec standInFor(ShuffleExchangeExec other) {
    return new SortieExchangeExec(other);
  }

  Optional<RangePartitioning> ranges() {
    return outputPartitioning() instanceof RangePartitioning range
        ? Optional.of(range)
        : Optional.empty();
  }

  /** Whether the rows are computed once and kept, given what a sample would run otherwise. */
  boolean keepsInput(SparkPlan sampled) {
    // Another manager would not give a map task's rows back in order.
    return ShuffleManagers.isSparks()
        && Setting.EVALUATE_ONCE.valueIn(conf())
        && RerunCost.favoursKeeping(sampled);
  }

  /** How many ranges to aim at, before any job has run. */
  int plannedRanges(RangePartitioning range, int maps, boolean keepsInput) {
    return range.numPartitions();
  }

  /** How many of those to make of a kept input, whose size is known. */
  int rangesOfKept(int planned, int maps, long bytes) {
    return planned;
  }

  Routing finish(Routing.ByRange routing) {
    return routing;
  }

  BlockShuffle shuffle() {
    return shuffle.get(
        () ->
            ranges()
                .map(range -> new RangeShuffle(this, range, input()).make())
                .or(() -> pickedRows().map(this::shufflePicked))
                .orElseGet(() -> shuffle(input(), hashRouting())));
  }

  private BlockShuffle shufflePicked(PickedRows picked) {
    return shuffle(
        ((SortieAggregateLimitExec) child()).candidates(),
        picked.routing((HashPartitioning) outputPartitioning(), Scala.list(output())));
  }

  BlockShuffle shuffle(OperatorInput rows, Routing routing) {
    SQLMetric partitions = longMetric(Shuffles.PARTITION_COUNT);
    partitions.set(routing.partitions());
    reportFromDriver(partitions);
    return new BlockShuffle(rows, routing, setup(), RowChecksums.of(conf()));
  }

  OperatorSetup setup() {
    return OperatorSetup.of(conf(), metrics());
  }

  private Routing hashRouting() {
    List<Attribute> columns = Scala.list(output());
    if (outputPartitioning() instanceof HashPartitioning hash) {
      return Routing.hash(columns, hash);
    }
    return Partitionings.hashUnlessNull(outputPartitioning())
        .map(hash -> Routing.spreadingNulls(columns, hash))
        .orElseGet(() -> Routing.single(columns));
  }

  @Override
  public String remark() {
    return outputPartitioning() instanceof RangePartitioning range
            && range.numPartitions() > 1
            && keepsInput(KeyScan.pruned(child(), range.references()).orElse(child()))
        ? ", which evaluates its input once"
        : "";
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return asOutput(shuffle().read());
  }

  @Override
  public RDD<?> getShuffleRDD(ShufflePartitionSpec[] partitions) {
    return asOutput(shuffle().read(partitions));
  }

  private RDD<InternalRow> asOutput(RDD<InternalRow> carried) {
    return pickedRows().map(picked -> picked.asBuffers(carried)).orElse(carried);
  }

  @Override
  @SuppressWarnings("NullAway") // Spark's sign for a stage with no tasks is a null result.
  public Future<MapOutputStatistics> mapOutputStatisticsFuture() {
    // Made even with no tasks, since Spark may next ask for its id on a thread with no session.
    BlockShuffle made = shuffle();
    return numMappers() == 0 ? Future.successful(null) : made.submit();
  }

  @Override
  public int numMappers() {
    return shuffle().dependency().rdd().getNumPartitions();
  }

  @Override
  public int numPartitions() {
    return shuffle().dependency().partitioner().numPartitions();
  }

  @Override
  public int shuffleId() {
    return shuffle().dependency().shuffleId();
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return metrics.get(
        () -> {
          var all = OperatorSetup.withMetrics(sparkContext(), stock.metrics());
          return ranges().isPresent()
              ? OperatorSetup.withKeptInputMetrics(sparkContext(), all)
              : all;
        });
  }

  /** The map tasks fill the stock node's metrics with the rows and bytes that it would count. */
  @Override
  public Statistics runtimeStatistics() {
    Statistics carried = stock.runtimeStatistics();
    return pickedRows().map(picked -> picked.asBuffers(carried)).orElse(carried);
  }

  /** Equal to that of Spark's exchange of the same rows, so that either can stand for both. */
  @Override
  public SparkPlan doCanonicalize() {
    return stock.withNewChildInternal(Transitions.asPreparedRows(child())).canonicalized();
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  public Partitioning outputPartitioning() {
    return stock.outputPartitioning();
  }

  @Override
  public ShuffleOrigin shuffleOrigin() {
    return stock.shuffleOrigin();
  }

  @Override
  public Option<Object> advisoryPartitionSize() {
    return stock.advisoryPartitionSize();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return standInFor(stock.withNewChildInternal(child));
  }

  @Override
  public SparkPlan makeCopy(Object[] arguments) {
    return withTagsOfThis(stock.makeCopy(arguments));
  }

  @Override
  public SparkPlan clone() {
    return withTagsOfThis(stock.clone());
  }

  private SparkPlan withTagsOfThis(SparkPlan stockCopy) {
    return Rewrites.inPlaceOf(this, standInFor((ShuffleExchangeExec) stockCopy));
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return stock.jsonFields();
  }

  @Override
  public boolean equals(Object other) {
    return standsInForTheSameAs(other);
  }

  @Override
  public int hashCode() {
    return stock.hashCode();
  }
}
