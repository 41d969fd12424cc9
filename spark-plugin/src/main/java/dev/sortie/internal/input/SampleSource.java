package dev.sortie.internal.input;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.scans.Transitions;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.Randn;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/** What a sample job reads: a plan, and the sort's order in terms of that plan's columns. */
public record SampleSource(SparkPlan plan, List<SortOrder> order) {
  /**
   * Moves a {@link KeyScan}'s last projection into the keys, so that only sampled rows pay for it.
   */
  public static SampleSource of(SparkPlan pruned, List<SortOrder> order) {
    if (!(pruned instanceof ProjectExec project
        && BuiltInCode.isOperator(project)
        && project
            .expressions()
            .forall(column -> !column.exists(SampleSource::dependsOnEarlierRows)))) {
      return new SampleSource(runnable(pruned), order);
    }
    SparkPlan rows = project.child();
    return new SampleSource(
        runnable(rows instanceof ColumnarToRowExec toRows ? toRows.child() : rows),
        order.stream().map(key -> (SortOrder) inline(key, project)).toList());
  }

  private static SparkPlan runnable(SparkPlan plan) {
    return plan.supportsColumnar() ? plan : Transitions.withCodegen(plan);
  }

  /** A random number does not, as far as a sample can tell. */
  private static boolean dependsOnEarlierRows(Expression value) {
    return value instanceof Nondeterministic && !(value instanceof Rand || value instanceof Randn);
  }

  private static Expression inline(Expression value, ProjectExec project) {
    for (NamedExpression column : Scala.list(project.projectList())) {
      if (column instanceof Alias alias
          && value instanceof Attribute used
          && used.exprId().equals(alias.exprId())) {
        return alias.child();
      }
    }
    return value.withNewChildren(
        Scala.seq(
            Scala.list(value.children()).stream().map(part -> inline(part, project)).toList()));
  }
}
