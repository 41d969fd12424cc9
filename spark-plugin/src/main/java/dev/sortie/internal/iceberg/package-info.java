/**
 * Gives Iceberg's data files Sortie's pages, and speeds up its compactions. Only the appender of a
 * marked task is replaced: Iceberg still reads the table's properties, opens, names and rolls the
 * files, computes their manifest entries, and commits. Sortie is not compiled against Iceberg, so
 * all of it is reached by name.
 *
 * <p>It may use {@code parquet}, {@code compat}, {@code config}, {@code log}, {@code executor} and
 * {@code interop}.
 */
package dev.sortie.internal.iceberg;
