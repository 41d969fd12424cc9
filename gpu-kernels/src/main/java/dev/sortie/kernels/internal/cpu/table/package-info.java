/**
 * The CPU back end for tables, which works on the calling thread and in the caller's scratch.
 *
 * <p>It may use {@code internal}, {@code order}, {@code block}, {@code parquet}, {@code table} and
 * {@code cpu.sort}.
 */
package dev.sortie.kernels.internal.cpu.table;
