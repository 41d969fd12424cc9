/**
 * Finds where the groups and the peer groups of sorted rows begin ({@code KeyChanges}, {@code
 * MarkedBatches}), and from that each row's rank ({@code RowPlace}, {@code RankFormula}), for
 * windows, rankings and group limits alike.
 *
 * <p>It may use {@code compat}, {@code interop}, {@code rows} and {@code vectors}.
 */
package dev.sortie.internal.boundaries;
