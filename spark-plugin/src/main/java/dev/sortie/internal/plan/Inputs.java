package dev.sortie.internal.plan;

import dev.sortie.internal.shuffle.BlockRows;
import dev.sortie.internal.task.SortedPartitions;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Sortie's operators read a child in whichever form costs least. */
final class Inputs {
  private Inputs() {}

  /** Columnar batches if the child has them, and otherwise rows. */
  static RDD<?> of(SparkPlan child) {
    return child.supportsColumnar() ? child.executeColumnar() : child.execute();
  }

  static RDD<InternalRow> sorted(RDD<?> input, SortedPartitions sort) {
    return input instanceof BlockRows exchange ? sort.ofBlocks(exchange.blocks()) : sort.of(input);
  }

  /** Adds the conversion that Spark plans for an operator that needs rows. */
  static SparkPlan asRows(SparkPlan plan) {
    return plan.supportsColumnar() && !plan.supportsRowBased() ? new ColumnarToRowExec(plan) : plan;
  }

  static SparkPlan withCodegen(SparkPlan plan) {
    return new CollapseCodegenStages(new AtomicInteger()).apply(plan);
  }
}
