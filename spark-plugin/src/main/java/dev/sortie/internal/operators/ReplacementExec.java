package dev.sortie.internal.operators;

import dev.sortie.internal.input.StandIn;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/**
 * A plan node that takes the place of one of Spark's. It keeps that node, and borrows its
 * arguments, output, order and distribution, so that the planner cannot tell them apart.
 */
public interface ReplacementExec extends StandIn, UnaryExecNode, scala.Product {
  @Override
  default SparkPlan child() {
    return ((UnaryExecNode) stock()).child();
  }

  @Override
  default int productArity() {
    return stock().productArity();
  }

  @Override
  default Object productElement(int index) {
    return stock().productElement(index);
  }

  @Override
  default boolean canEqual(Object other) {
    return other != null && getClass() == other.getClass();
  }

  /** Shows a metric that the driver has set, and no task. */
  default void reportFromDriver(SQLMetric metric) {
    SparkContext context = ((SparkPlan) this).sparkContext();
    SQLMetrics.postDriverMetricUpdates(
        context,
        context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()),
        Scala.seq(List.of(metric)));
  }

  /** What an explanation says after "taken by Sortie". */
  default String remark() {
    return "";
  }
}
