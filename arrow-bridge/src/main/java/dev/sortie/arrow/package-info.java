/** Sorts Apache Arrow batches on a GPU or the CPU, without Spark. Start at {@link ArrowSorter}. */
package dev.sortie.arrow;
