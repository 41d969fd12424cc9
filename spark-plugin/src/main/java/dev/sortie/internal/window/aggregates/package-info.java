/**
 * Keeps the value of an aggregate up to date as rows enter and leave its frame, with Spark's bits
 * and errors.
 *
 * <p>It may use {@code keys}, {@code window.buffer} and {@code interop}.
 */
package dev.sortie.internal.window.aggregates;
