package dev.sortie.internal.plan;

import static dev.sortie.internal.operators.Rewrites.inPlaceOf;
import static dev.sortie.internal.operators.Rewrites.mapChildren;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.operators.PartitionSortExec;
import dev.sortie.internal.operators.SortieGroupLimitExec;
import dev.sortie.internal.operators.SortieSortExec;
import dev.sortie.internal.operators.SortieTopKExec;
import dev.sortie.internal.operators.SortieWindowExec;
import dev.sortie.internal.window.WindowCall;
import java.util.Optional;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/** Replaces the windows that run in a stage with one of Sortie's sorts. */
public final class WindowRules {
  private WindowRules() {}

  static SparkPlan replaceWindows(SparkPlan plan) {
    return replaceWindows(plan, false);
  }

  /**
   * Spark reads a group to its end before it gives the first row. That shows only where a reader
   * may stop early, and code between the sort and the window may fail or count its rows.
   */
  private static SparkPlan replaceWindows(SparkPlan plan, boolean mayStopEarly) {
    boolean childrenMayStopEarly =
        plan instanceof LimitExec
            || plan instanceof BaseJoinExec
            || (plan instanceof WindowGroupLimitExec limit && limit.partitionSpec().isEmpty())
            || plan instanceof SortieTopKExec
            || plan instanceof TakeOrderedAndProjectExec
            || (mayStopEarly && !(plan instanceof Exchange || plan instanceof PartitionSortExec));
    SparkPlan node = mapChildren(plan, child -> replaceWindows(child, childrenMayStopEarly));
    return node instanceof WindowExec window && followsSort(window) && refusal(window).isEmpty()
        ? inPlaceOf(node, new SortieWindowExec(window, mayStopEarly && !onlySorts(window.child())))
        : node;
  }

  /** Unlike an aggregate's limit, which computes its results as they are read. */
  private static boolean onlySorts(SparkPlan plan) {
    return plan instanceof SortieSortExec || plan instanceof SortieGroupLimitExec;
  }

  public static boolean followsSort(WindowExec window) {
    return Inputs.stageHas(window.child(), Planner::isOperator);
  }

  public static boolean isLimited(WindowExec window) {
    return window.child() instanceof WindowGroupLimitExec
        || window.child() instanceof SortieGroupLimitExec;
  }

  /** Empty unless it is one of Sortie's windows, and ranks all rows. */
  public static Optional<String> whyInOneTask(SparkPlan node) {
    if (!(node instanceof SortieWindowExec ours
        && ours.stock() instanceof WindowExec window
        && WindowCall.ranksAllRows(window)
        && !isLimited(window))) {
      return Optional.empty();
    }
    return Feature.EXCHANGE
        .refusal()
        .or(() -> RankingRules.refusal(window))
        .or(
            () ->
                Optional.of(
                    "another operator needs or gives its rows in one partition, as a write does"
                        + " unless "
                        + Setting.RANK_INTO_MANY_FILES.key()
                        + " is true"));
  }

  /** Says why a window that follows one of Sortie's sorts is left to Spark. */
  public static Optional<String> refusal(WindowExec window) {
    if (!Setting.WINDOW.valueIn(window.conf())) {
      return Optional.of(Setting.WINDOW.key() + " is false");
    }
    return Feature.WINDOWS.refusal().or(() -> WindowCall.refusal(window));
  }
}
