package dev.sortie.internal.plan;

import static dev.sortie.internal.operators.Rewrites.inPlaceOf;
import static dev.sortie.internal.operators.Rewrites.mapChildren;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.operators.SortieGroupLimitExec;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;

/** Plans a filter on a rank, once its sorts are Sortie's. */
final class GroupLimitRules {
  private GroupLimitRules() {}

  static SparkPlan replaceLimits(SparkPlan plan) {
    SparkPlan fused = fuseWithSorts(plan);
    return Feature.WINDOWS.refusal().isPresent() ? fused : dropUnreadRanks(fused);
  }

  /** A group limit always has a window or an exchange above it. */
  private static SparkPlan fuseWithSorts(SparkPlan plan) {
    return mapChildren(
        plan,
        child ->
            fuseWithSorts(
                SortieGroupLimitExec.of(child, plan)
                    .map(fused -> inPlaceOf(child, fused))
                    .orElse(child)));
  }

  private static SparkPlan dropUnreadRanks(SparkPlan plan) {
    SparkPlan node = mapChildren(plan, GroupLimitRules::dropUnreadRanks);
    return limitThatGives(node).orElse(node);
  }

  /**
   * Dropping duplicates adds a rank, filters by it and takes it off again. That copies each row, to
   * give just what the limit gave.
   */
  private static Optional<SparkPlan> limitThatGives(SparkPlan node) {
    return node instanceof ProjectExec project
            && project.child() instanceof FilterExec filter
            && filter.child() instanceof WindowExec ranked
            && ranked.child() instanceof SortieGroupLimitExec limit
            && limit.ranksAs(ranked)
            && passesOnAll(project, limit)
            && holdsUpTo(filter.condition(), ranked.output().last(), limit.limit().lastRank())
        ? Optional.of(limit)
        : Optional.empty();
  }

  /** Names count too: a column may be selected in another letter case, and Python sees that. */
  private static boolean passesOnAll(ProjectExec project, SparkPlan source) {
    return project.projectList().forall(Attribute.class::isInstance)
        && ids(project).equals(ids(source))
        && project.schema().equals(source.schema());
  }

  private static List<ExprId> ids(SparkPlan plan) {
    return Scala.list(plan.output()).stream().map(Attribute::exprId).toList();
  }

  private static boolean holdsUpTo(Expression condition, Attribute rank, int lastRank) {
    return condition instanceof BinaryComparison test
        && test.left().semanticEquals(rank)
        && test.right() instanceof Literal literal
        && literal.value() instanceof Integer bound
        && ((test instanceof EqualTo && bound == 1 && lastRank == 1)
            || (test instanceof LessThanOrEqual && bound >= lastRank)
            || (test instanceof LessThan && bound > lastRank));
  }
}
