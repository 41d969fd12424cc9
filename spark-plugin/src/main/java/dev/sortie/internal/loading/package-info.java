/**
 * Turns Spark's rows and vectors into batches, with a hidden column for each computed key.
 *
 * <p>{@code BatchLoader} is the way in, also for an exchange's blocks. For a sort, rows stay rows
 * and only their keys become columns. It gives vectors to {@code VectorLoader}, and rows, once
 * {@code UnsafeRowConverter} has made them {@code UnsafeRow}s, to {@code RowTransposer}. {@code
 * HiddenColumnLoader} has Spark evaluate the computed keys, unless the only one is a hash partition
 * that {@code PartitionHasher} can find from the columns.
 *
 * <p>It may use {@code interop}, {@code keys}, {@code rows} and {@code vectors}.
 */
package dev.sortie.internal.loading;
