/**
 * Reads the keys of a library user's Arrow vectors, and gathers their rows, for {@code
 * ArrowSorter}.
 *
 * <p>It may use every other internal package here.
 */
package dev.sortie.arrow.internal.library;
