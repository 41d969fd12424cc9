/**
 * Drops the rows that cannot be among the first, having read only their keys. One filter does so
 * for a top-k and for a group limit ({@code ThresholdFilter}), by asking a {@code Threshold}.
 *
 * <ul>
 *   <li>{@code TopKThreshold} is one whole row, which the sort gives back. So it is exact for any k
 *       and any keys, and evaluates a later key only on a tie.
 *   <li>{@code GroupThresholds} has no sort to ask, and must fit many groups in little memory. So
 *       it keeps 8 bytes for each wanted row ({@code BestPrefixes}), and lets ties pass.
 * </ul>
 *
 * <p>It may use {@code interop}, {@code keys}, {@code rows}, {@code ties} and {@code vectors}.
 */
package dev.sortie.internal.thresholds;
