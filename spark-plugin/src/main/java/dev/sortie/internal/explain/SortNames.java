package dev.sortie.internal.explain;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.plan.WindowRules;
import dev.sortie.internal.window.WindowCall;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.ArraySort;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortArray;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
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

  /** The sorts that have no node of their own, each with why it is Spark's. */
  static Map<String, String> hiddenIn(SparkPlan node) {
    Map<String, String> sorts = new LinkedHashMap<>();
    if (node instanceof ShuffleExchangeExec
        && node.outputPartitioning() instanceof RoundRobinPartitioning inTurn
        && inTurn.numPartitions() > 1
        && node.conf().sortBeforeRepartition()) {
      sorts.put(
          "Sort before repartition(" + inTurn.numPartitions() + ")",
          "it is part of Spark's round-robin exchange");
    }
    Scala.list(node.expressions()).forEach(value -> findArraySorts(value, sorts));
    return sorts;
  }

  private static void findArraySorts(Expression value, Map<String, String> sorts) {
    if (value instanceof SortArray || value instanceof ArraySort) {
      sorts.put(
          value.prettyName() + "(" + plain(value.children().head()) + ")",
          "it sorts within a value");
    }
    Scala.list(value.children()).forEach(part -> findArraySorts(part, sorts));
  }

  private static String keys(Seq<SortOrder> order) {
    return Scala.list(order).stream().map(SortNames::plain).collect(Collectors.joining(", "));
  }

  private static String plain(Expression value) {
    return value.toString().replaceAll("#\\d+L?", "");
  }
}
