/**
 * Chooses between Sortie's Parquet writer and Spark's, and fits it into Spark's write, which keeps
 * the commit, the names of files and the trackers.
 *
 * <p>It may use {@code parquet}, {@code input}, {@code compat}, {@code config}, {@code log}, {@code
 * executor} and {@code interop}.
 */
package dev.sortie.internal.write;
