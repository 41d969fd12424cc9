package dev.sortie.internal.explain;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.plan.WindowRules;
import dev.sortie.internal.window.WindowCall;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import scala.collection.immutable.Seq;

/** What an explanation calls the sorting that one of Spark's nodes does. */
final class SortNames {
  private SortNames() {}

  /** Empty unless it is of a kind that Sortie takes. */
  static Optional<String> of(SparkPlan stock) {
    if (stock instanceof SortExec sort) {
      return Optional.of("Sort by " + keys(sort.sortOrder()));
    }
    if (stock instanceof TakeOrderedAndProjectExec top) {
      return Optional.of("Top " + top.limit() + " by " + keys(top.sortOrder()));
    }
    if (stock instanceof WindowExec window) {
      return ofWindow(window);
    }
    return stock instanceof ShuffleExchangeExec
            && stock.outputPartitioning() instanceof RangePartitioning range
        ? Optional.of("Range exchange by " + keys(range.ordering()))
        : Optional.empty();
  }

  private static Optional<String> ofWindow(WindowExec window) {
    if (Feature.WINDOWS.refusal().isEmpty()
        && WindowCall.ranksAllRows(window)
        && !WindowRules.isLimited(window)) {
      return Optional.of("Ranking by " + keys(window.orderSpec()));
    }
    return WindowRules.followsSort(window)
        ? Optional.of("Window over " + keys(window.requiredChildOrdering().head()))
        : Optional.empty();
  }

  /** Sortie's group limit includes its sort, and Spark's does not. */
  static Optional<String> ofReplaced(SparkPlan stock) {
    if (stock instanceof SortAggregateExec aggregate) {
      return Optional.of(oneRow(aggregate));
    }
    return stock instanceof WindowGroupLimitExec limit
        ? Optional.of(
            "Top %d of each group by %s"
                .formatted(limit.limit(), keys(limit.requiredChildOrdering().head())))
        : of(stock);
  }

  static String oneRow(SortAggregateExec aggregate) {
    return Scala.list(aggregate.groupingExpressions()).stream()
        .map(NamedExpression::name)
        .collect(
            Collectors.joining(
                ", ",
                "One row for each ",
                aggregate.requiredChildDistributionExpressions().isEmpty()
                    ? ", before the shuffle"
                    : ""));
  }

  /** A function, with its first argument. */
  static String ofCall(Expression call) {
    return call.prettyName() + "(" + plain(call.children().head()) + ")";
  }

  private static String keys(Seq<SortOrder> order) {
    return Scala.list(order).stream().map(SortNames::plain).collect(Collectors.joining(", "));
  }

  private static String plain(Expression value) {
    return value.toString().replaceAll("#\\d+L?", "");
  }
}
