/**
 * The planner's rules, and the nodes that replace Spark's sort, top-k, ranking and exchange. It
 * runs on the driver.
 *
 * <p>It may use every package but {@code explain}, {@code rdd} and {@code startup}.
 */
package dev.sortie.internal.plan;
