/**
 * Finds where the groups and the peers of sorted rows begin, for windows, rankings and group limits
 * alike.
 *
 * <p>It may use {@code rows}, {@code vectors}, {@code compat} and {@code interop}.
 */
package dev.sortie.internal.boundaries;
