/**
 * Tells the user who runs each of a query's sorts, and why.
 *
 * <p>It may use {@code aggregates}, {@code compat}, {@code config}, {@code iceberg}, {@code input},
 * {@code interop}, {@code operators}, {@code plan}, {@code window} and {@code write}.
 */
package dev.sortie.internal.explain;
