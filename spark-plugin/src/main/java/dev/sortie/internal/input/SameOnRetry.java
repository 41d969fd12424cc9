package dev.sortie.internal.input;

import dev.sortie.internal.compat.Collations;
import dev.sortie.internal.interop.Scala;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;

/**
 * Decides whether a retry of a plan's tasks is known to give the same rows. One reducer of Spark's
 * sees a single attempt of each, but several of Sortie's might not.
 */
public final class SameOnRetry {
  /** It reads the files of one snapshot. */
  private static final String ICEBERG_SCAN = "org.apache.iceberg.spark.source.SparkBatchQueryScan";

  private SameOnRetry() {}

  /** What depends on the order of its rows repeats so long as no shuffle has mixed them. */
  public static boolean holdsFor(SparkPlan plan) {
    SparkPlan node = inner(plan);
    if (node instanceof BroadcastExchangeLike) {
      // The driver holds its rows.
      return true;
    }
    if (node.children().isEmpty()) {
      return isFixed(node);
    }
    return BuiltInCode.isOperator(node)
        && !node.expressions().exists(value -> value.exists(SameOnRetry::isUnseeded))
        && !(dependsOnOrder(node) && readsShuffle(node))
        && node.children().forall(SameOnRetry::holdsFor);
  }

  /** A database, an RDD or a connector may give other rows each time that it is read. */
  private static boolean isFixed(SparkPlan source) {
    if (source instanceof FileSourceScanExec scan) {
      return !mayOmitFiles(scan.relation().options());
    }
    if (source instanceof BatchScanExec batch) {
      return batch.scan().getClass().getName().equals(ICEBERG_SCAN);
    }
    return source instanceof RangeExec || source instanceof LocalTableScanExec;
  }

  private static boolean mayOmitFiles(scala.collection.immutable.Map<String, String> options) {
    FileSourceOptions parsed = new FileSourceOptions(options);
    return parsed.ignoreCorruptFiles() || parsed.ignoreMissingFiles();
  }

  /** A cache that is lost is computed again. */
  private static SparkPlan inner(SparkPlan plan) {
    SparkPlan node = Inputs.unwrapped(plan);
    if (node instanceof InMemoryTableScanExec cache) {
      return inner(cache.relation().cachedPlan());
    }
    if (node instanceof StandIn ours) {
      return ours.stock();
    }
    return node instanceof AdaptiveSparkPlanExec adaptive ? inner(adaptive.executedPlan()) : node;
  }

  /** Of strings that a collation ties, an aggregate gives the first. */
  private static boolean dependsOnOrder(SparkPlan node) {
    return node instanceof SampleExec
        || node instanceof LimitExec
        || node instanceof WindowExec
        || node instanceof WindowGroupLimitExec
        || (node instanceof BaseAggregateExec && Collations.areIn(node.children().head().schema()))
        || (node instanceof ShuffleExchangeLike
            && node.outputPartitioning() instanceof RoundRobinPartitioning
            && !node.conf().sortBeforeRepartition())
        || node.expressions()
            .exists(value -> !value.deterministic() || value.exists(SameOnRetry::foldsInOrder));
  }

  /** A sum of floats is rounded at each step. */
  private static boolean foldsInOrder(Expression value) {
    boolean isExactSum =
        (value instanceof Sum || value instanceof Average)
            && (value.dataType() instanceof DecimalType
                || (value instanceof Sum && value.dataType() instanceof LongType));
    return value instanceof AggregateFunction
        && !(isExactSum || value instanceof Count || value instanceof Min || value instanceof Max);
  }

  /** {@code aes_encrypt} passes for deterministic, but draws its initialization vector. */
  private static boolean isUnseeded(Expression value) {
    return (value instanceof StaticInvoke call && call.functionName().equals("aesEncrypt"))
        || (!value.deterministic()
            && !PartitionWatchers.seesPartitions(value)
            && !(value instanceof InputFileName)
            && value.children().forall(Expression::deterministic));
  }

  private static boolean readsShuffle(SparkPlan plan) {
    return Scala.list(plan.children()).stream()
        .map(SameOnRetry::inner)
        .anyMatch(child -> child instanceof ShuffleExchangeLike || readsShuffle(child));
  }
}
