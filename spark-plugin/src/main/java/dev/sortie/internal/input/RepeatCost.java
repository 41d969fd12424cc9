package dev.sortie.internal.input;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.CallMethodViaReflection;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/** Decides whether running a plan twice costs less than keeping its rows. */
public final class RepeatCost {
  /** Their rows are stored already, or cost nothing to make. */
  private static final List<Class<?>> SOURCES =
      List.of(
          AQEShuffleReadExec.class,
          Exchange.class,
          InMemoryTableScanExec.class,
          LocalTableScanExec.class,
          QueryStageExec.class,
          RangeExec.class,
          ReusedExchangeExec.class);

  private static final List<Class<?>> STEPS =
      List.of(
          ColumnarToRowExec.class,
          FilterExec.class,
          InputAdapter.class,
          ProjectExec.class,
          UnionExec.class,
          WholeStageCodegenExec.class);

  private static final List<Class<?>> CALLS =
      List.of(
          ApplyFunctionExpression.class,
          CallMethodViaReflection.class,
          Invoke.class,
          UserDefinedExpression.class);

  private RepeatCost() {}

  /** True of Spark's own functions over a columnar file or stored rows, and of nothing else. */
  public static boolean isLow(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan) {
      return KeyScan.storesColumns(scan);
    }
    return isAnyOf(SOURCES, plan)
        || (isAnyOf(STEPS, plan)
            && Scala.list(plan.expressions()).stream()
                .noneMatch(expression -> expression.exists(RepeatCost::mayCallUsersCode))
            && plan.children().forall(RepeatCost::isLow));
  }

  /** A catalog's function can be a static call, as many of Spark's own are. */
  static boolean mayCallUsersCode(Expression expression) {
    return isAnyOf(CALLS, expression)
        || (expression instanceof StaticInvoke call
            && !call.staticObject().getName().startsWith("org.apache.spark."));
  }

  private static boolean isAnyOf(List<Class<?>> classes, Object node) {
    return classes.stream().anyMatch(known -> known.isInstance(node));
  }
}
