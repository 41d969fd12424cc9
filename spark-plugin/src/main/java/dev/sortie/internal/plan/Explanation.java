package dev.sortie.internal.plan;

import dev.sortie.SortiePlugin;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.compat.Support;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.internal.SessionState;

/** Lists a query's sorts, top-ks and range exchanges, and says who runs each. */
public final class Explanation {
  private final SessionState session;
  private final List<String> lines = new ArrayList<>();

  private Explanation(SessionState session) {
    this.session = session;
  }

  public static String of(Dataset<?> query) {
    Explanation explanation = new Explanation(query.sparkSession().sessionState());
    explanation.visit(query.queryExecution().executedPlan(), false);
    return explanation.lines.isEmpty() ? "No sorts." : String.join("\n", explanation.lines);
  }

  /**
   * Goes into subqueries and cached plans too.
   *
   * @param undecided whether adaptive execution has yet to show this node to the columnar rule
   */
  private void visit(QueryPlan<?> plan, boolean undecided) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      boolean isPending = !adaptive.isFinalPlan();
      visit(asPlanned(adaptive.executedPlan(), adaptive, isPending), isPending);
    } else if (plan instanceof QueryStageExec stage) {
      visit(stage.plan(), false);
    } else {
      if (plan instanceof ReplacementExec ours) {
        describeOurs(ours.stock())
            .ifPresent(what -> lines.add(what + ": taken by Sortie" + ours.remark()));
      } else if (plan instanceof SparkPlan stock) {
        describe(stock).ifPresent(what -> lines.add(what + ": " + verdict(stock, undecided)));
        if (stock instanceof WindowExec window
            && hasRankings()
            && RankingRules.ranksAllRows(window)) {
          lines.add(describeRanking(window) + ": left to Spark, because " + whyInOneTask(window));
        }
      }
      Scala.list(plan.innerChildren()).forEach(inner -> visit(inner, false));
      Scala.list(plan.children())
          .forEach(child -> visit(asPlanned((QueryPlan<?>) child, plan, undecided), undecided));
    }
  }

  private static boolean hasRankings() {
    return Support.EXCHANGE.refusal().isEmpty();
  }

  private String whyInOneTask(WindowExec window) {
    return whyInactive()
        .or(ShuffleManagers::refusal)
        .or(() -> RankingRules.refusal(window))
        .orElse("another operator needs or gives its rows in one partition");
  }

  private static String describeRanking(WindowExec window) {
    return "Ranking by " + keys(Scala.list(window.orderSpec()));
  }

  /** A group limit or a ranking joins its sort only in the columnar rule. */
  private QueryPlan<?> asPlanned(QueryPlan<?> node, QueryPlan<?> parent, boolean undecided) {
    return undecided && whyInactive().isEmpty() && node instanceof SparkPlan physical
        ? SortieGroupLimitExec.of(physical, (SparkPlan) parent)
            .or(() -> hasRankings() ? RankingRules.parallel(physical) : Optional.empty())
            .orElse(physical)
        : node;
  }

  private static Optional<String> describe(SparkPlan stock) {
    if (stock instanceof SortExec sort) {
      return Optional.of("Sort by " + keys(Scala.list(sort.sortOrder())));
    }
    if (stock instanceof TakeOrderedAndProjectExec top) {
      return Optional.of("Top " + top.limit() + " by " + keys(Scala.list(top.sortOrder())));
    }
    return stock instanceof ShuffleExchangeExec
            && stock.outputPartitioning() instanceof RangePartitioning range
        ? Optional.of("Range exchange by " + keys(Scala.list(range.ordering())))
        : Optional.empty();
  }

  private static Optional<String> describeOurs(SparkPlan stock) {
    if (stock instanceof WindowExec window) {
      return Optional.of(describeRanking(window));
    }
    return stock instanceof WindowGroupLimitExec limit
        ? Optional.of(
            "Top %d of each group by %s"
                .formatted(limit.limit(), keys(Scala.list(limit.requiredChildOrdering().head()))))
        : describe(stock);
  }

  private static String keys(List<SortOrder> order) {
    return order.stream()
        .map(key -> key.toString().replaceAll("#\\d+L?", ""))
        .collect(Collectors.joining(", "));
  }

  private String verdict(SparkPlan stock, boolean undecided) {
    Optional<String> why = whyInactive().or(() -> Planner.refusal(stock));
    return why.isEmpty() && undecided
        ? "taken by Sortie"
        : "left to Spark, because "
            + why.orElse("it was planned while " + Setting.ENABLED.key() + " was false");
  }

  private Optional<String> whyInactive() {
    if (Scala.list(session.columnarRules()).stream().noneMatch(Planner.class::isInstance)) {
      return Optional.of(
          "the session started without spark.plugins=" + SortiePlugin.class.getName());
    }
    return Setting.ENABLED.in(session.conf()).orElse(true)
        ? Optional.empty()
        : Optional.of(Setting.ENABLED.key() + " is false");
  }
}
