/**
 * Turns Spark's rows and vectors into batches, and hands rows back. Computed keys are evaluated
 * here, and collated and nested ones encoded ({@code KeyWriter}). {@code KeyCost} says which keys
 * wait for a tie.
 *
 * <p>It may use {@code vectors}, {@code compat} and {@code interop}.
 */
package dev.sortie.internal.rows;
