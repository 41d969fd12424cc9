package dev.sortie.internal.input;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.CallMethodViaReflection;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedGenerator;
import org.apache.spark.sql.catalyst.expressions.aggregate.V2Aggregator;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.execution.BaseLimitExec;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.TypedAggregateExpression;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/** Tells the operators and expressions that run only Spark's code from all others. */
final class BuiltInCode {
  /** They take a row at a time. */
  private static final List<Class<?>> STREAMING =
      List.of(
          BroadcastHashJoinExec.class,
          CoalesceExec.class,
          ColumnarToRowExec.class,
          ExpandExec.class,
          FilterExec.class,
          GenerateExec.class,
          InputAdapter.class,
          BaseLimitExec.class,
          ProjectExec.class,
          SampleExec.class,
          UnionExec.class,
          WholeStageCodegenExec.class);

  private static final List<Class<?>> GATHERING =
      List.of(
          BaseAggregateExec.class,
          BaseJoinExec.class,
          SortExec.class,
          WindowExec.class,
          WindowGroupLimitExec.class);

  private static final List<Class<?>> CALLS =
      List.of(
          ApplyFunctionExpression.class,
          CallMethodViaReflection.class,
          Invoke.class,
          UserDefinedExpression.class,
          UserDefinedGenerator.class,
          TypedAggregateExpression.class,
          V2Aggregator.class);

  private BuiltInCode() {}

  static boolean streams(SparkPlan node) {
    return isAnyOf(STREAMING, node);
  }

  /** Of the node alone, which must have an input. */
  static boolean isOperator(SparkPlan plan) {
    SparkPlan node = plan instanceof StandIn ours ? ours.stock() : plan;
    return (isAnyOf(STREAMING, node) || isAnyOf(GATHERING, node) || node instanceof Exchange)
        && !node.expressions().exists(value -> value.exists(BuiltInCode::mayCallOtherCode));
  }

  /** A catalog's function can be a static call, as many of Spark's own are. */
  private static boolean mayCallOtherCode(Expression value) {
    return isAnyOf(CALLS, value)
        || !isClass(value instanceof StaticInvoke call ? call.staticObject() : value.getClass());
  }

  /** Sortie's own expressions have no effects either. */
  private static boolean isClass(Class<?> type) {
    return type.getName().startsWith("org.apache.spark.")
        || type.getName().startsWith("dev.sortie.internal.");
  }

  private static boolean isAnyOf(List<Class<?>> classes, Object node) {
    return classes.stream().anyMatch(known -> known.isInstance(node));
  }
}
