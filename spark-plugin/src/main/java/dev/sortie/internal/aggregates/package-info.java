/**
 * Runs a sort aggregate whose functions all pick the same row as a group limit of one.
 *
 * <p>It may use {@code groups}, {@code boundaries}, {@code exchange}, {@code executor}, {@code
 * sort}, {@code rows}, {@code vectors}, {@code compat} and {@code interop}.
 */
package dev.sortie.internal.aggregates;
