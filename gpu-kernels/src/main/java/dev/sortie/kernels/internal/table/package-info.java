/**
 * The interface through which Spark's operators order rows and partition them into blocks, on
 * either back end.
 *
 * <p>It may use {@code internal}, {@code order}, {@code block} and {@code parquet}.
 */
package dev.sortie.kernels.internal.table;
