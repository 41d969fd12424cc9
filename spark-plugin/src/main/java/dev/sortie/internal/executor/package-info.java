/**
 * Sortie's state in an executor and in a task: budgets, Spark's memory and disks, and metrics.
 *
 * <p>It may use {@code compat}, {@code config}, {@code log}, {@code interop} and {@code transport}.
 */
package dev.sortie.internal.executor;
