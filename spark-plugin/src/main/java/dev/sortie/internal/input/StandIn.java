package dev.sortie.internal.input;

import org.apache.spark.sql.execution.SparkPlan;

/** A node of Sortie's that gives the rows of one of Spark's. */
public interface StandIn {
  /** The node that this replaces, over the same child. */
  SparkPlan stock();

  /**
   * Its {@code equals}. It equals no node of Spark's, or the rule that made it would count as
   * having changed nothing.
   */
  default boolean standsInForTheSameAs(Object other) {
    return other != null
        && getClass() == other.getClass()
        && stock().equals(((StandIn) other).stock());
  }
}
