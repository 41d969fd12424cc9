/**
 * How rows pass between Spark and an operator.
 *
 * <p>An {@code OperatorInput} is a child's RDD, of rows or of columnar batches. An {@code
 * InputCursor} reads one partition of it, into an {@code InputSink}. The output is a {@code
 * RowSourceIterator} for Spark's next operator, or {@code PackedRows}, which are bytes for the
 * driver. {@code RowField} reads or sets one field of a row where it lies.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.rows;
