package dev.sortie.internal.plan;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.input.RerunCost;
import dev.sortie.internal.input.SameOnRetry;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.operators.RankingExchangeExec;
import dev.sortie.internal.operators.Rewrites;
import dev.sortie.internal.operators.SortieExchangeExec;
import dev.sortie.internal.operators.SortieRankExec;
import dev.sortie.internal.operators.SortieRankOutputExec;
import dev.sortie.internal.window.WindowCall;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Plans a ranking with no {@code PARTITION BY} in parallel. Its <em>branch</em> is the window and
 * the operators above it that give the same rows however those are cut into partitions.
 */
final class RankingRules {
  /** What a branch's rows go to. */
  private enum BranchUse {
    /** One that the user allows to make many files. */
    WRITE,
    /** The caller, a broadcast or a limit, which may not need one partition, or not all of it. */
    RESULT,
    OPERATOR
  }

  private RankingRules() {}

  /** Cuts the exchange into ranges wherever that may pay. The plan means the same afterwards. */
  static SparkPlan splitExchanges(SparkPlan plan) {
    return rewriteBranches(
        plan,
        BranchUse.RESULT,
        (branch, use) -> {
          WindowExec window = rankingUnder(branch).orElseThrow();
          SparkPlan input = window.child().children().head();
          if (use == BranchUse.OPERATOR
              || !(input instanceof SortieExchangeExec exchange)
              || !(exchange.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$)
              || refusal(window).isPresent()) {
            return branch;
          }
          var stock = (ShuffleExchangeExec) exchange.stock();
          return replace(
              branch, input, new RankingExchangeExec(stock, Scala.list(window.orderSpec())));
        });
  }

  /** Ranks the ranges of each exchange that was cut, and tells of each sort that it so takes. */
  static SparkPlan replaceWindows(SparkPlan plan, Runnable onSortTaken) {
    return rewriteBranches(
        plan,
        BranchUse.RESULT,
        (branch, use) -> {
          WindowExec window = rankingUnder(branch).orElseThrow();
          Optional<SparkPlan> parallel = parallel(window);
          parallel.ifPresent(ours -> onSortTaken.run());
          return parallel
              .map(ours -> replace(branch, window, ours))
              .map(ranked -> use == BranchUse.WRITE ? ranked : new SortieRankOutputExec(ranked))
              .orElse(branch);
        });
  }

  /** What takes the place of a ranking, if its exchange was cut. */
  private static Optional<SparkPlan> parallel(WindowExec ranking) {
    SparkPlan input = ranking.child().children().head();
    return Inputs.unwrapped(input) instanceof RankingExchangeExec
        ? Optional.of(new SortieRankExec(ranking.withNewChildInternal(input)))
        : Optional.empty();
  }

  private static boolean isRanking(WindowExec window) {
    return Feature.WINDOWS.refusal().isEmpty()
        && WindowCall.ranksAllRows(window)
        && window.child() instanceof SortExec sort
        && sort.sortOrder().equals(window.orderSpec());
  }

  /** Says why a ranking must stay in one task, whatever reads it. */
  static Optional<String> refusal(WindowExec window) {
    SQLConf conf = window.conf();
    List<Expression> keys = Scala.list(window.orderSpec()).stream().map(SortOrder::child).toList();
    if (!Setting.PARALLEL_RANKING.valueIn(conf)) {
      return Optional.of(Setting.PARALLEL_RANKING.key() + " is false");
    }
    if (!ShuffleManagers.isSparks()) {
      return Optional.of("its input cannot be kept for a sample under another shuffle manager");
    }
    // Spark computes a window's keys in a projection, so no other kind is expected.
    if (keys.stream().noneMatch(Attribute.class::isInstance)
        || !keys.stream().allMatch(key -> key instanceof Attribute || key instanceof Literal)) {
      return Optional.of("its keys are not columns");
    }
    if (!SameOnRetry.holdsFor(window.child())) {
      return Optional.of("a retry of its input is not known to give the same rows");
    }
    long bytes = RerunCost.estimatedBytes(window.child());
    return RankingExchangeExec.rangesThatPay(conf, bytes, 1) == 1
        ? Optional.of("its input makes only one range")
        : Optional.empty();
  }

  private static SparkPlan rewriteBranches(
      SparkPlan plan, BranchUse use, BiFunction<SparkPlan, BranchUse, SparkPlan> rewrite) {
    Optional<WindowExec> ranking = rankingUnder(plan);
    if (ranking.isPresent()) {
      SparkPlan sort = ranking.get().child();
      SparkPlan rewritten = rewriteBranches(sort, BranchUse.OPERATOR, rewrite);
      return rewrite.apply(replace(plan, sort, rewritten), use);
    }
    if (plan instanceof WriteFilesExec write
        && useBy(plan) == BranchUse.WRITE
        && sortsOnlyIntoFolders(write)) {
      return Rewrites.mapChildren(
          plan,
          sort ->
              Rewrites.mapChildren(sort, rows -> rewriteBranches(rows, BranchUse.WRITE, rewrite)));
    }
    return Rewrites.mapChildren(plan, child -> rewriteBranches(child, useBy(plan), rewrite));
  }

  private static BranchUse useBy(SparkPlan plan) {
    if (plan instanceof WriteFilesExec || plan instanceof V2TableWriteExec) {
      return Setting.RANK_INTO_MANY_FILES.valueIn(plan.conf())
          ? BranchUse.WRITE
          : BranchUse.OPERATOR;
    }
    return plan instanceof CollectLimitExec || plan instanceof BroadcastExchangeExec
        ? BranchUse.RESULT
        : BranchUse.OPERATOR;
  }

  private static boolean sortsOnlyIntoFolders(WriteFilesExec write) {
    return write.child() instanceof SortExec sort
        && Scala.list(sort.sortOrder()).stream()
            .allMatch(key -> write.partitionColumns().exists(key.child()::semanticEquals));
  }

  /** Empty unless the plan is a branch. */
  private static Optional<WindowExec> rankingUnder(SparkPlan plan) {
    if (plan instanceof WindowExec window) {
      return Optional.of(window).filter(RankingRules::isRanking);
    }
    if (plan instanceof SortExec sort) {
      return rankingUnder(sort.child()).filter(window -> isOrderOfRanks(sort, window));
    }
    return (plan instanceof ProjectExec || plan instanceof FilterExec)
            && Scala.list(plan.expressions()).stream().allMatch(Expression::deterministic)
        ? rankingUnder(plan.children().head())
        : Optional.empty();
  }

  /** No rank ever falls, so such a sort moves no row. */
  private static boolean isOrderOfRanks(SortExec sort, WindowExec window) {
    return Scala.list(sort.sortOrder()).stream()
        .allMatch(
            key ->
                key.direction() instanceof Ascending$
                    && window
                        .windowExpression()
                        .exists(rank -> key.child().semanticEquals(rank.toAttribute())));
  }

  /** Within a line of nodes that each have one child. */
  private static SparkPlan replace(SparkPlan plan, SparkPlan old, SparkPlan ours) {
    return plan == old
        ? Rewrites.inPlaceOf(old, ours)
        : Rewrites.mapChildren(plan, child -> replace(child, old, ours));
  }
}
