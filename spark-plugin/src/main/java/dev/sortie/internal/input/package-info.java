/**
 * What an operator must know of its child's plan. It runs on the driver.
 *
 * <ul>
 *   <li>{@code Inputs}: whether to read it as rows, columns or blocks.
 *   <li>{@code SampleSource}: what the job that samples its keys reads.
 *   <li>{@code RerunCost}: whether to run it again for that sample, or keep its rows.
 *   <li>{@code SameOnRetry}: whether a retry of its tasks gives the same rows.
 *   <li>{@code PartitionWatchers}: whether the query can see how an exchange cuts its partitions.
 *   <li>{@code BuiltInCode}: whether a node runs only Spark's code, and so has no effects. Sortie's
 *       nodes are judged by those that they replace ({@code StandIn}).
 * </ul>
 *
 * <p>It may use {@code bypass}, {@code compat}, {@code exchange}, {@code interop}, {@code rows},
 * {@code scans} and {@code sort}.
 */
package dev.sortie.internal.input;
