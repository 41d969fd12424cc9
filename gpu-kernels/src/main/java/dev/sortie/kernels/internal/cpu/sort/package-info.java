/**
 * The CPU's algorithms: packing keys into 64-bit words, then radix sort, selection, merging and
 * range search on those words, and moving columns into the new order.
 *
 * <p>It may use {@code internal} and {@code order}.
 */
package dev.sortie.kernels.internal.cpu.sort;
