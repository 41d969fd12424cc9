package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.StoredColumn;
import java.util.Deque;

/** The rows of a sort's only run, a block at a time. It frees the blocks, and reads no key. */
final class OneRunRows implements OutputRows {
  private final BlockStore store;
  private final BlockSchema schema;
  private final Deque<StoredBlock> blocks;

  OneRunRows(BlockStore store, BlockSchema schema, Deque<StoredBlock> blocks) {
    this.store = store;
    this.schema = schema;
    this.blocks = blocks;
  }

  @Override
  public boolean hasNext() {
    return !blocks.isEmpty();
  }

  @Override
  public void next(RowBatch batch) {
    store.read(blocks.element(), (array, start) -> copy(new Block(array, start, schema), batch));
    store.free(blocks.remove());
  }

  private void copy(Block block, RowBatch batch) {
    StoredColumn rows = block.column(schema.columns() - 1);
    int[] starts = batch.startsFor(block.rows());
    for (int i = 0; i < block.rows(); i++) {
      starts[i + 1] = starts[i] + (int) rows.integers().get(block.array(), i);
    }
    batch.setRows(block.rows());
    System.arraycopy(block.array(), rows.binary(), batch.reserve(), 0, batch.bytes());
  }

  @Override
  public void close() {
    blocks.forEach(store::free);
    blocks.clear();
  }
}
