/**
 * The ranges of values that Delta's Z-order and clustering are made from. Sortie does not link
 * against Delta.
 *
 * <p>It may use {@code compat}, {@code config}, {@code interop}, {@code keys}, {@code sampling} and
 * {@code vectors}.
 */
package dev.sortie.internal.delta;
