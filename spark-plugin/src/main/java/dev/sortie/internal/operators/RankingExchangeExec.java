package dev.sortie.internal.operators;

import dev.sortie.internal.exchange.BlockShuffle;
import dev.sortie.internal.exchange.ExchangeOutputRdd;
import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.input.RerunCost;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * An exchange to one partition, which it stores as ranges. So Spark plans as it would for its own,
 * while a {@link SortieRankExec} can read the ranges apart.
 */
public final class RankingExchangeExec extends SortieExchangeExec {
  private static final long serialVersionUID = 1L;

  /** One task ranks so many of the smallest partitions in about the time that a sample takes. */
  private static final int MIN_RANGES = 8;

  /** A kept input moves twice, which it takes more to repay. */
  private static final int MIN_KEPT_RANGES = 64;

  private final List<SortOrder> order;

  public RankingExchangeExec(ShuffleExchangeExec stock, List<SortOrder> order) {
    super(stock);
    this.order = order;
  }

  @Override
  SortieExchangeExec standInFor(ShuffleExchangeExec other) {
    return new RankingExchangeExec(other, order);
  }

  @Override
  Optional<RangePartitioning> ranges() {
    return Optional.of(new RangePartitioning(Scala.seq(order), conf().numShufflePartitions()));
  }

  /** Spark's exchange takes no sample, and so evaluates nothing twice. */
  @Override
  boolean keepsInput(SparkPlan sampled) {
    return !RerunCost.onlyReads(sampled);
  }

  @Override
  int plannedRanges(RangePartitioning range, int maps, boolean keepsInput) {
    long bytes = RerunCost.estimatedBytes(child());
    return rangesThatPay(conf(), bytes, keepsInput ? Math.max(MIN_KEPT_RANGES, maps) : maps);
  }

  @Override
  int rangesOfKept(int planned, int maps, long bytes) {
    return Math.min(planned, rangesThatPay(conf(), bytes, maps));
  }

  /**
   * How many ranges so many bytes are worth, or 1 if that is under the fewest.
   *
   * @param fewest no less than the map tasks: a sample costs a task for each, and every range a
   *     block from each
   */
  public static int rangesThatPay(SQLConf conf, long bytes, int fewest) {
    long least = (Long) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE());
    long ranges = bytes / least;
    return ranges < Math.max(MIN_RANGES, fewest)
        ? 1
        : (int) Math.min(ranges, conf.numShufflePartitions());
  }

  @Override
  Routing finish(Routing.ByRange routing) {
    return routing.withRowCounts();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return shuffle().read(new ShufflePartitionSpec[] {reducer(0, numPartitions())});
  }

  /** Given each range's bytes, it joins small neighbours, as adaptive execution would. */
  ExchangeOutputRdd readRanges(Optional<long[]> bytes) {
    BlockShuffle shuffle = shuffle();
    return bytes
        .filter(known -> conf().coalesceShufflePartitionsEnabled())
        .map(known -> shuffle.read(coalesce(known)))
        .orElseGet(shuffle::read);
  }

  /** Spark's own stops short of the target, which can leave one task more than there are cores. */
  private ShufflePartitionSpec[] coalesce(long[] bytes) {
    long target = (Long) conf().getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES());
    if ((Boolean) conf().getConf(SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST())) {
      target = Math.min(target, Arrays.stream(bytes).sum() / sparkContext().defaultParallelism());
    }
    target =
        Math.max(target, (Long) conf().getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE()));
    List<ShufflePartitionSpec> reducers = new ArrayList<>();
    long held = 0;
    for (int start = 0, end = 1; end <= bytes.length; end++) {
      held += bytes[end - 1];
      if (held >= target || end == bytes.length) {
        reducers.add(reducer(start, end));
        start = end;
        held = 0;
      }
    }
    return reducers.toArray(ShufflePartitionSpec[]::new);
  }

  private static ShufflePartitionSpec reducer(int start, int end) {
    return new CoalescedPartitionSpec(start, end, Option.empty());
  }

  /** Only an exchange by the same order may stand for it, since ties keep no other. */
  @Override
  public SparkPlan doCanonicalize() {
    var columns = package$.MODULE$.AttributeSeq(output());
    return new RankingExchangeExec(
        (ShuffleExchangeExec) super.doCanonicalize(),
        order.stream().map(key -> QueryPlan.normalizeExpressions(key, columns)).toList());
  }

  @Override
  public String nodeName() {
    return "SortieExchange";
  }

  @Override
  public String simpleString(int maxFields) {
    return order.stream()
        .map(SortOrder::toString)
        .collect(Collectors.joining(", ", super.simpleString(maxFields) + ", in ranges of ", ""));
  }

  @Override
  public boolean equals(Object other) {
    return super.equals(other) && order.equals(((RankingExchangeExec) other).order);
  }

  @Override
  public int hashCode() {
    return 31 * super.hashCode() + order.hashCode();
  }
}
