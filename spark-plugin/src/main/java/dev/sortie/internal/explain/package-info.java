/**
 * Tells the user who runs each of a query's sorts, and why.
 *
 * <p>It may use {@code plan}, {@code window}, {@code input}, {@code aggregates}, {@code write},
 * {@code compat}, {@code config} and {@code interop}. Of the public classes it needs only the name
 * of {@code SortiePlugin}.
 */
package dev.sortie.internal.explain;
