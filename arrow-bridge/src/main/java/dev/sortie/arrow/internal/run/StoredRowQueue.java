package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.Memory;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.BiFunction;

/**
 * Rows that wait in the store in their final order, and so need no keys.
 *
 * <pre>
 * block  | each row's length: 4 | the rows |
 * </pre>
 */
final class StoredRowQueue implements OutputRows {
  private final BlockStore store;
  private final Deque<StoredBlock> blocks = new ArrayDeque<>();

  StoredRowQueue(BlockStore store) {
    this.store = store;
  }

  /** Adds rows, by one of the store's ways to put a block. */
  void add(RowBatch rows, BiFunction<StoredBlock, BlockStore.BlockAccess, StoredBlock> put) {
    int count = rows.rows();
    blocks.add(
        put.apply(
            new StoredBlock(4 * count + rows.bytes(), count, rows.bytes(), 0),
            (array, start) -> {
              for (int i = 0; i < count; i++) {
                Memory.putInt(array, start + 4 * i, rows.length(i));
              }
              System.arraycopy(rows.data(), 0, array, start + 4 * count, rows.bytes());
            }));
  }

  @Override
  public boolean hasNext() {
    return !blocks.isEmpty();
  }

  @Override
  public void next(RowBatch batch) {
    StoredBlock block = blocks.remove();
    store.read(
        block,
        (array, start) -> {
          batch.clear();
          for (int i = 0; i < block.rows; i++) {
            batch.list(Memory.getInt(array, start + 4 * i));
          }
          System.arraycopy(array, start + 4 * block.rows, batch.reserve(), 0, block.rowBytes);
        });
    store.forget(block);
  }

  @Override
  public void close() {
    blocks.forEach(store::forget);
    blocks.clear();
  }
}
