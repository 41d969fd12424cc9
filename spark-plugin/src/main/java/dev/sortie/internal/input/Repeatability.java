package dev.sortie.internal.input;

import dev.sortie.internal.interop.Scala;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.LongType;

/**
 * Decides whether a retry of a plan's tasks gives the same rows. One reducer of Spark's sees a
 * single attempt of each, but several of Sortie's might not.
 */
public final class Repeatability {
  private Repeatability() {}

  /** What depends on the order of its rows repeats so long as no shuffle has mixed them. */
  public static boolean holdsFor(SparkPlan plan) {
    SparkPlan node = inner(plan);
    return !node.expressions().exists(value -> value.exists(Repeatability::isUnseeded))
        && !(dependsOnOrder(node) && readsShuffle(node))
        && node.children().forall(Repeatability::holdsFor);
  }

  /** A cache that is lost is computed again. */
  private static SparkPlan inner(SparkPlan plan) {
    SparkPlan node = Inputs.unwrapped(plan);
    if (node instanceof InMemoryTableScanExec cache) {
      return inner(cache.relation().cachedPlan());
    }
    return node instanceof AdaptiveSparkPlanExec adaptive ? inner(adaptive.executedPlan()) : node;
  }

  private static boolean dependsOnOrder(SparkPlan node) {
    return node instanceof SampleExec
        || node instanceof LimitExec
        || node.expressions()
            .exists(value -> !value.deterministic() || value.exists(Repeatability::foldsInOrder));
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

  private static boolean isUnseeded(Expression value) {
    return !value.deterministic()
        && (RepeatCost.mayCallUsersCode(value)
            || (!(value instanceof Nondeterministic)
                && value.children().forall(Expression::deterministic)));
  }

  private static boolean readsShuffle(SparkPlan plan) {
    return Scala.list(plan.children()).stream()
        .map(Repeatability::inner)
        .anyMatch(child -> child instanceof ShuffleExchangeLike || readsShuffle(child));
  }
}
