/**
 * Computes window functions in one pass over sorted rows and their boundaries.
 *
 * <p>It may use {@code window.aggregates}, {@code window.buffer}, {@code boundaries}, {@code
 * executor}, {@code compat}, {@code interop}, {@code keys} and {@code rows}.
 */
package dev.sortie.internal.window;
