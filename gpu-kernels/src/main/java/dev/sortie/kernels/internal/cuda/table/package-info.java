/**
 * The GPU back end for tables. It orders a table by its keys, partitions a table into encoded
 * blocks, and sorts blocks into Spark's rows.
 *
 * <p>It may use JCuda, {@code internal}, {@code order}, {@code array}, {@code block}, {@code
 * parquet}, {@code table}, {@code cuda.driver}, {@code cuda.parquet} and {@code cuda.sort}.
 */
package dev.sortie.kernels.internal.cuda.table;
