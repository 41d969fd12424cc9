package dev.sortie.internal.input;

import dev.sortie.internal.interop.Scala;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;

/**
 * Decides whether a retry of a plan's tasks gives the same rows. One reducer of Spark's sees a
 * single attempt of each, but several of Sortie's might not.
 */
public final class Repeatability {
  private Repeatability() {}

  /** Spark's own random and counting functions repeat, so long as their rows come in order. */
  public static boolean holdsFor(SparkPlan wrapped) {
    SparkPlan plan = Inputs.unwrapped(wrapped);
    return Scala.list(plan.expressions()).stream()
            .allMatch(
                value ->
                    value.deterministic()
                        || (!value.exists(Repeatability::isUnseeded) && !readsShuffle(plan)))
        && Scala.list(plan.children()).stream().allMatch(Repeatability::holdsFor);
  }

  private static boolean isUnseeded(Expression value) {
    return !value.deterministic()
        && (RepeatCost.mayCallUsersCode(value)
            || (!(value instanceof Nondeterministic)
                && value.children().forall(Expression::deterministic)));
  }

  private static boolean readsShuffle(SparkPlan plan) {
    return Scala.list(plan.children()).stream()
        .map(Inputs::unwrapped)
        .anyMatch(child -> child instanceof ShuffleExchangeLike || readsShuffle(child));
  }
}
