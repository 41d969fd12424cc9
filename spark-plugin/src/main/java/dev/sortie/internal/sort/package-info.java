/**
 * A sort's or top-k's task: feeds the external sort, and gives its rows to Spark.
 *
 * <p>It may use {@code executor}, {@code interop}, {@code keys}, {@code loading}, {@code rows} and
 * {@code ties}.
 */
package dev.sortie.internal.sort;
