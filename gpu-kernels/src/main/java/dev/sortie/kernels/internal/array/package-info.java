/**
 * The interface through which the public library sorts, selects and bins plain arrays in a back
 * end's own memory, and the sharing of the host's part among its cores.
 *
 * <p>It may use only {@code internal}.
 */
package dev.sortie.kernels.internal.array;
