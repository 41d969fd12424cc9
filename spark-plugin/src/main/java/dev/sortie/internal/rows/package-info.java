/**
 * How rows pass between Spark and an operator: its input as rows or columnar batches, and its
 * output as an iterator or as bytes for the driver.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.rows;
