/**
 * Copies Spark's column vectors, or some of their rows, into batches. {@code ColumnForm} says how a
 * batch holds each type.
 *
 * <p>It may use {@code interop}.
 */
package dev.sortie.internal.vectors;
