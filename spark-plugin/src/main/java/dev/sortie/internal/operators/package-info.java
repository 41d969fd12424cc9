/**
 * The plan nodes that stand in for Spark's sort, top-k, group limit, window, ranking and exchange.
 * Each sets its tasks up on the driver.
 *
 * <p>It may use {@code aggregates}, {@code boundaries}, {@code bypass}, {@code compat}, {@code
 * config}, {@code exchange}, {@code executor}, {@code groups}, {@code iceberg}, {@code input},
 * {@code interop}, {@code keys}, {@code ranking}, {@code rows}, {@code sampling}, {@code scans},
 * {@code sort} and {@code window}.
 */
package dev.sortie.internal.operators;
