package dev.sortie.internal.plan;

import static dev.sortie.internal.operators.Rewrites.inPlaceOf;
import static dev.sortie.internal.operators.Rewrites.mapChildren;

import dev.sortie.internal.compat.FallbackPolicy;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.input.PartitionWatchers;
import dev.sortie.internal.operators.ReplacementExec;
import dev.sortie.internal.operators.SortieAggregateLimitExec;
import dev.sortie.internal.operators.SortieExchangeExec;
import dev.sortie.internal.operators.SortieGroupLimitExec;
import dev.sortie.internal.scans.Transitions;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import scala.runtime.AbstractPartialFunction;

/** Chooses the exchanges that Sortie takes. */
record ExchangeRules(FallbackPolicy fallbacks) {
  SparkPlan replaceIn(SparkPlan plan) {
    boolean takesHash = !PartitionWatchers.markIfSeen(plan);
    SparkPlan replaced = replace(plan, false, takesHash);
    if (!takesHash) {
      replaced = replaced.transformUpWithSubqueries(new PreparedExchanges());
    }
    return Feature.EXCHANGE.refusal().isPresent()
        ? replaced
        : RankingRules.splitExchanges(replaced);
  }

  private SparkPlan replace(SparkPlan plan, boolean feedsSort, boolean takesHash) {
    boolean childFeedsSort =
        (plan instanceof SortExec && Planner.refusal(plan).isEmpty())
            || (plan instanceof ProjectExec && feedsSort);
    SparkPlan node = mapChildren(plan, child -> replace(child, childFeedsSort, takesHash));
    if (!takesHash && isOurHashExchange(node)) {
      // An adaptive subquery took it before its query was planned, and now makes it a stage.
      return inPlaceOf(node, ((ReplacementExec) node).stock());
    }
    if (!(node instanceof ShuffleExchangeExec exchange)) {
      return node;
    }
    Partitioning partitioning = exchange.outputPartitioning();
    boolean wanted =
        partitioning instanceof RangePartitioning
            || (feedsSort && partitioning instanceof SinglePartition$)
            || (feedsSort && takesHash && PartitionWatchers.isHash(partitioning));
    if (!wanted) {
      return node;
    }
    Optional<String> refusal = Planner.refusal(exchange);
    refusal.ifPresent(fallbacks::leaveExchange);
    return refusal.isPresent() ? node : inPlaceOf(node, SortieExchangeExec.of(exchange));
  }

  private static boolean isOurHashExchange(SparkPlan node) {
    return node instanceof Exchange
        && node instanceof ReplacementExec
        && PartitionWatchers.isHash(node.outputPartitioning());
  }

  /**
   * Gives back the hash exchanges of a subquery that is not adaptive. Every rule has run on it, so
   * each gets the child that it would have had, and can be shared with the query.
   */
  private static final class PreparedExchanges
      extends AbstractPartialFunction<SparkPlan, SparkPlan> {
    @Override
    public boolean isDefinedAt(SparkPlan node) {
      return isOurHashExchange(node);
    }

    @Override
    public SparkPlan apply(SparkPlan node) {
      return mapChildren(((ReplacementExec) node).stock(), PreparedExchanges::asPlanned);
    }

    private static SparkPlan asPlanned(SparkPlan child) {
      if (child instanceof SortieAggregateLimitExec step && step.isPartial()) {
        return step.unfused();
      }
      return child instanceof SortieGroupLimitExec limit && limit.isPartial()
          ? limit.unfused()
          : Transitions.asPreparedRows(child);
    }
  }
}
