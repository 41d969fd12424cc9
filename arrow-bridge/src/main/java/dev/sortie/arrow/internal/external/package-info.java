/**
 * The external sort and top-k: cuts input into runs, merges them, and sorts ranges one by one.
 *
 * <p>It may use {@code run} and what that uses.
 */
package dev.sortie.arrow.internal.external;
