/**
 * What shuffle files and spill files share: the checksummed frame around a block, and the rule that
 * skips compression where it does not pay.
 *
 * <p>It uses no other package.
 */
package dev.sortie.arrow.internal.framing;
