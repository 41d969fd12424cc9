/**
 * The job that samples keys, and the choice of range bounds.
 *
 * <p>It may use {@code exchange}, {@code interop}, {@code keys} and {@code rows}.
 */
package dev.sortie.internal.sampling;
