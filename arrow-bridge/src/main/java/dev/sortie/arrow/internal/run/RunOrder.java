package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.kernels.internal.Table;

/**
 * Pinned rows, and their order.
 *
 * @param keys in input order; in the slab, and so valid only while the task's memory stays locked
 * @param order 32-bit row numbers; in the slab too
 * @param count how many rows are ordered
 */
public record RunOrder(PinnedBlocks pins, SortedSpans rows, Table keys, long order, int count)
    implements AutoCloseable {
  @Override
  public void close() {
    rows.clear();
    pins.close();
  }
}
