/**
 * Computes a window's ranks over all rows, a range of the keys at a time.
 *
 * <p>It may use {@code exchange}, {@code window}, {@code boundaries}, {@code groups}, {@code sort},
 * {@code rows}, {@code executor} and {@code interop}.
 */
package dev.sortie.internal.ranking;
