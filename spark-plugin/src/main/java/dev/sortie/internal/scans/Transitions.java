package dev.sortie.internal.scans;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.execution.CollapseCodegenStages;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Adds what Spark's planner would to a plan that is made after it has run. */
public final class Transitions {
  private Transitions() {}

  /**
   * Spark reads rows from a plan that has both forms, and only that form is tested: a columnar
   * union breaks its promised partitioning in some releases, and a cache keeps every batch.
   */
  public static boolean givesOnlyColumns(SparkPlan plan) {
    return plan.supportsColumnar() && !plan.supportsRowBased();
  }

  /** Adds the conversion that Spark plans for an operator that needs rows. */
  public static SparkPlan asRows(SparkPlan plan) {
    return givesOnlyColumns(plan) ? new ColumnarToRowExec(plan) : plan;
  }

  /** As {@link #asRows}, for a plan whose stages of generated code are already cut. */
  public static SparkPlan asPreparedRows(SparkPlan plan) {
    return givesOnlyColumns(plan) ? withCodegen(asRows(plan)) : plan;
  }

  public static SparkPlan withCodegen(SparkPlan plan) {
    return new CollapseCodegenStages(new AtomicInteger()).apply(plan);
  }
}
