package dev.sortie.internal.plan;

import static dev.sortie.internal.operators.Rewrites.inPlaceOf;
import static dev.sortie.internal.operators.Rewrites.mapChildren;

import dev.sortie.internal.compat.FallbackPolicy;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.iceberg.IcebergRule;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.input.PartitionWatchers;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.operators.ReplacementExec;
import dev.sortie.internal.operators.SortieAggregateLimitExec;
import dev.sortie.internal.operators.SortieOperator;
import dev.sortie.internal.operators.SortieSortExec;
import dev.sortie.internal.operators.SortieTopKExec;
import dev.sortie.internal.scans.Transitions;
import dev.sortie.internal.write.WriteRule;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Puts Sortie's operators in place of Spark's, one for one.
 *
 * <p>Adaptive execution needs the exchanges before it cuts the plan into stages. The sorts wait for
 * the columnar rule, the last before code generation, since Spark's other rules look for its own.
 */
public final class Planner extends ColumnarRule {
  private final FallbackPolicy fallbacks = new FallbackPolicy();
  private final ExchangeRules exchanges = new ExchangeRules(fallbacks);

  private Planner() {}

  public static void addTo(SparkSessionExtensions extensions) {
    Planner planner = new Planner();
    extensions.injectQueryStagePrepRule(session -> planner.beforeStages());
    extensions.injectColumnar(session -> planner);
  }

  private Rule<SparkPlan> beforeStages() {
    return rule("SortieExchanges", ifEnabled(plan -> announce(exchanges.replaceIn(plan))));
  }

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    UnaryOperator<SparkPlan> replaceAll =
        ifEnabled(plan -> replaceOperators(exchanges.replaceIn(plan), this::checkSort));
    return rule("SortieOperators", plan -> replaceAll.apply(withdraw(plan)));
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    UnaryOperator<SparkPlan> readColumns = ifEnabled(Planner::readColumnsDirectly);
    return rule("SortieColumnarInput", plan -> markIcebergWrite(readColumns.apply(plan)));
  }

  /** Such a write is outside the adaptive plan of its rows. */
  private static SparkPlan markIcebergWrite(SparkPlan plan) {
    return Feature.ICEBERG.refusal().isPresent()
        ? plan
        : IcebergRule.apply(plan, Planner::endsInOperator);
  }

  /** Whether the tasks that give a plan's rows run one of Sortie's operators, or are about to. */
  public static boolean endsInOperator(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      SparkPlan current = adaptive.executedPlan();
      return endsInOperator(adaptive.isFinalPlan() ? current : preview(current));
    }
    // From Spark 4.0 a final plan is itself a stage.
    return Inputs.stageHas(
        plan instanceof QueryStageExec stage ? stage.plan() : plan, Planner::isOperator);
  }

  /** What the columnar rule will make of an adaptive plan that has yet to run. */
  public static SparkPlan preview(SparkPlan pending) {
    return replaceOperators(withdraw(pending), refusal -> {});
  }

  private static Rule<SparkPlan> rule(String name, UnaryOperator<SparkPlan> rewrite) {
    return new Rule<>() {
      @Override
      public String ruleName() {
        return name;
      }

      @Override
      public SparkPlan apply(SparkPlan plan) {
        return rewrite.apply(plan);
      }
    };
  }

  /** A bad value must not fail the statement that corrects it, so only a sort reads one. */
  private static UnaryOperator<SparkPlan> ifEnabled(UnaryOperator<SparkPlan> rewrite) {
    return plan ->
        sorts(plan) && Setting.ENABLED.valueIn(SQLConf.get()) ? rewrite.apply(plan) : plan;
  }

  private static SparkPlan announce(SparkPlan plan) {
    return Feature.DISPLAY.refusal().isPresent() ? plan : replaceWrite(PendingSorts.announce(plan));
  }

  private static SparkPlan withdraw(SparkPlan plan) {
    return Feature.DISPLAY.refusal().isPresent() ? plan : PendingSorts.withdraw(plan);
  }

  /** The check is told of each sort's refusal, or that it has none. */
  private static SparkPlan replaceOperators(SparkPlan plan, Consumer<Optional<String>> check) {
    SparkPlan ranked =
        Feature.EXCHANGE.refusal().isPresent()
            ? plan
            : RankingRules.replaceWindows(plan, () -> check.accept(Optional.empty()));
    SparkPlan sorted = GroupLimitRules.replaceLimits(replaceSorts(ranked, check));
    return replaceWrite(WindowRules.replaceWindows(replaceAggregates(sorted)));
  }

  private static SparkPlan replaceAggregates(SparkPlan plan) {
    return Feature.AGGREGATES.refusal().isPresent()
        ? plan
        : SortieAggregateLimitExec.replaceIn(plan);
  }

  private static SparkPlan replaceWrite(SparkPlan plan) {
    return Feature.WRITE.refusal().isPresent() ? plan : WriteRule.apply(plan, Planner::isOperator);
  }

  /** Whether it is one of Sortie's sorts, top-ks, limits or windows, or is about to be. */
  public static boolean isOperator(SparkPlan node) {
    return node instanceof SortieOperator || node instanceof PendingSorts.Pending;
  }

  private static boolean sorts(SparkPlan plan) {
    return plan instanceof SortExec
        || plan instanceof TakeOrderedAndProjectExec
        || plan instanceof ReplacementExec
        || (plan instanceof ShuffleExchangeExec
            && plan.outputPartitioning() instanceof RangePartitioning)
        || Scala.list(plan.children()).stream().anyMatch(Planner::sorts)
        || Scala.list(plan.subqueries()).stream()
            .flatMap(PartitionWatchers::nodesOf)
            .anyMatch(ReplacementExec.class::isInstance);
  }

  private void checkSort(Optional<String> refusal) {
    Setting.warnOfUnknown(Scala.keys(SQLConf.get().getAllConfs()));
    Setting.ALL.forEach(setting -> setting.in(SQLConf.get()));
    refusal.ifPresent(why -> fallbacks.leaveSort(SQLConf.get(), why));
  }

  private static SparkPlan replaceSorts(SparkPlan plan, Consumer<Optional<String>> check) {
    SparkPlan node = mapChildren(plan, child -> replaceSorts(child, check));
    if (!(node instanceof SortExec || node instanceof TakeOrderedAndProjectExec)) {
      return node;
    }
    Optional<String> refusal = refusal(node);
    check.accept(refusal);
    if (refusal.isPresent()) {
      return node;
    }
    return inPlaceOf(
        node,
        node instanceof SortExec sort
            ? new SortieSortExec(sort)
            : SortieTopKExec.of((TakeOrderedAndProjectExec) node));
  }

  /** Says why one of Spark's sorts, top-ks, windows or exchanges is not replaced. */
  public static Optional<String> refusal(SparkPlan stock) {
    if (stock instanceof WindowExec window) {
      return WindowRules.refusal(window)
          .or(
              () ->
                  Optional.of("it follows none of Sortie's sorts")
                      .filter(why -> !WindowRules.followsSort(window)));
    }
    if (stock instanceof SortExec sort) {
      return RowLayout.refusal(Scala.list(sort.sortOrder()));
    }
    Optional<String> keys = Optional.empty();
    if (stock instanceof TakeOrderedAndProjectExec top) {
      keys = RowLayout.refusal(Scala.list(top.sortOrder()));
    } else if (stock.outputPartitioning() instanceof RangePartitioning range) {
      keys = RowLayout.refusal(Scala.list(range.ordering()));
    }
    return keys.or(Feature.EXCHANGE::refusal).or(ShuffleManagers::refusal);
  }

  private static SparkPlan readColumnsDirectly(SparkPlan plan) {
    return mapChildren(
        plan,
        child ->
            readColumnsDirectly(
                plan instanceof ReplacementExec
                        && Feature.BATCHES.refusal().isEmpty()
                        && child instanceof ColumnarToRowExec toRows
                        && Transitions.givesOnlyColumns(toRows.child())
                    ? toRows.child()
                    : child));
  }
}
