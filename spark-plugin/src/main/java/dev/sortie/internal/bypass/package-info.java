/**
 * Reads filters and projections over a columnar scan, and scans of many fields, as columns.
 *
 * <p>Filters and projections over a columnar scan stay in the plan, but the columns that they only
 * pass on bypass them ({@code ColumnBypass}). A copy of the stage runs Spark's own code for the
 * conditions and the computed columns, and gives the number of each row that it keeps. Sortie
 * copies those rows from the scan's vectors, and credits the copy's metrics to the plan's nodes. A
 * stage that only picks columns does not run at all. The stage gives rows instead if half of its
 * columns or more are computed, or if a computed one is not a number or a string. So it does if the
 * scan has a column that is none of those, nor an array, a map or a struct, and under a top-k that
 * may stop early.
 *
 * <p>A Parquet or ORC scan of more fields than {@code spark.sql.codegen.maxFields} gives rows.
 * Right under an operator, Sortie reads its vectors instead, through a copy ({@code WideScan}),
 * unless it reads buckets.
 *
 * <p>It may use {@code compat}, {@code interop}, {@code rows}, {@code scans} and {@code vectors}.
 */
package dev.sortie.internal.bypass;
