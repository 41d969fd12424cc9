/**
 * A sort's or top-k's tasks. The driver describes them in a {@code SortSpec}, and {@code
 * SortedPartitions} starts a {@code SortTask} for each partition of an RDD. That feeds its {@code
 * SortTaskInput}, Spark's rows or an exchange's blocks, to the external sort, and gives the rows to
 * Spark.
 *
 * <p>It may use {@code executor}, {@code interop}, {@code keys}, {@code loading}, {@code rows} and
 * {@code thresholds}, {@code ties}.
 */
package dev.sortie.internal.sort;
