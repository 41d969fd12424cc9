/** Sorts, selects, merges and bins numbers on a GPU or the CPU. Start at {@link Sorter}. */
package dev.sortie.kernels;
