/**
 * Tells the user who runs each of a query's sorts, and why.
 *
 * <p>It may use {@code plan}, {@code window}, {@code input}, {@code aggregates}, {@code write},
 * {@code compat}, {@code config} and {@code interop}.
 */
package dev.sortie.internal.explain;
