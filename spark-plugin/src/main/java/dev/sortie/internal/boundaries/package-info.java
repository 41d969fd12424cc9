/**
 * Finds where the groups and the peers of sorted rows begin, for windows, rankings and group limits
 * alike.
 *
 * <p>It may use {@code compat}, {@code interop}, {@code rows} and {@code vectors}.
 */
package dev.sortie.internal.boundaries;
