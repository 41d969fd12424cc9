/**
 * The interface through which the public library sorts, selects and bins plain arrays in a back
 * end's own memory, and the sharing of the host's part among its cores.
 *
 * <p>It may use {@code internal} and {@code order}.
 */
package dev.sortie.kernels.internal.array;
