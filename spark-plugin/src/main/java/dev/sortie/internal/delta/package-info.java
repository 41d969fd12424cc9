/**
 * The ranges of values that Delta's Z-order and clustering are made from. Sortie does not link
 * against Delta.
 *
 * <p>It may use {@code sampling}, {@code rows}, {@code compat}, {@code config} and {@code interop}.
 */
package dev.sortie.internal.delta;
