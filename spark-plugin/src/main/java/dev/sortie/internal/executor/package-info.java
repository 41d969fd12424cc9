/**
 * Sortie's state in an executor and in a task: budgets, Spark's memory and disks, and metrics.
 *
 * <p>It may use {@code compat}, {@code config}, {@code log} and {@code interop}.
 */
package dev.sortie.internal.executor;
