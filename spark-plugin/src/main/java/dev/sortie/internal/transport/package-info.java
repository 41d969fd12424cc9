/**
 * Moves blocks through Spark's shuffle: frames, compression, the map task's file, and the fetch,
 * which turns damage into a fetch failure.
 *
 * <p>It may use {@code compat} and {@code interop}.
 */
package dev.sortie.internal.transport;
