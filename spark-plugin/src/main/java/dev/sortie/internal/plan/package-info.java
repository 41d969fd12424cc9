/**
 * The planner's rules, which choose the nodes of Spark's that Sortie replaces. It runs on the
 * driver.
 *
 * <p>It may use {@code compat}, {@code config}, {@code iceberg}, {@code input}, {@code interop},
 * {@code keys}, {@code operators}, {@code scans}, {@code window} and {@code write}.
 */
package dev.sortie.internal.plan;
