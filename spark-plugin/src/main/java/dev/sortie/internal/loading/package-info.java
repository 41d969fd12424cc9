/**
 * Turns Spark's rows and vectors into batches, with a hidden column for each computed key.
 *
 * <p>It may use {@code interop}, {@code keys}, {@code rows} and {@code vectors}.
 */
package dev.sortie.internal.loading;
