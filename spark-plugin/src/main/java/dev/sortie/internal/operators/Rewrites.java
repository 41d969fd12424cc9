package dev.sortie.internal.operators;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.SparkPlan;

/** The steps that the planner's rules are made of. */
public final class Rewrites {
  private Rewrites() {}

  public static SparkPlan mapChildren(SparkPlan plan, UnaryOperator<SparkPlan> rewrite) {
    List<SparkPlan> children = Scala.list(plan.children());
    return children.isEmpty()
        ? plan
        : plan.withNewChildren(Scala.seq(children.stream().map(rewrite).toList()));
  }

  /** The tags hold the link to the logical plan, which adaptive execution replans by. */
  public static SparkPlan inPlaceOf(SparkPlan stock, SparkPlan ours) {
    ours.copyTagsFrom(stock);
    return ours;
  }
}
