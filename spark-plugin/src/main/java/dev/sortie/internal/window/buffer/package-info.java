/**
 * Holds the rows and the values that a window's frames still need, in execution memory or on disk.
 *
 * <p>It may use {@code boundaries}, {@code interop}, {@code keys}, {@code rows} and {@code
 * vectors}.
 */
package dev.sortie.internal.window.buffer;
