/**
 * Computes window functions in one pass over sorted rows and their boundaries.
 *
 * <p>It may use {@code window.aggregates}, {@code window.buffer}, {@code boundaries}, {@code
 * groups}, {@code executor}, {@code compat} and {@code interop}.
 */
package dev.sortie.internal.window;
