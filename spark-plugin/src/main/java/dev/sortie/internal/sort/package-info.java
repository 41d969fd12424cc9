/**
 * A sort's or top-k's tasks. The driver describes them in a {@code SortSpec}, and {@code
 * PartitionSorter} makes the RDD whose partitions each start a {@code SortTask} when first read,
 * and which a join can end early. The task feeds its {@code SortTaskInput}, Spark's rows or an
 * exchange's blocks, to the external sort, and gives the rows to Spark.
 *
 * <p>It may use {@code executor}, {@code interop}, {@code keys}, {@code loading}, {@code rows},
 * {@code thresholds} and {@code ties}.
 */
package dev.sortie.internal.sort;
