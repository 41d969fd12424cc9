package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.StoredColumn;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Rows that wait in the store in their final order, in blocks like {@link RowBlockWriter}'s. It
 * reads no key, and frees each block once it is read.
 */
public final class StoredRowQueue implements OutputRows {
  private static final BlockSchema ONLY_ROWS = new BlockSchema(List.of(Column.VARIABLE), 0);

  private final BlockStore store;
  private final BlockSchema schema;
  private final Deque<StoredBlock> blocks;
  private final Consumer<StoredBlock> releaser;

  /** An empty one, which may be read under the store's lock. */
  public StoredRowQueue(BlockStore store) {
    this(store, ONLY_ROWS, new ArrayDeque<>(), store::forget);
  }

  /** Takes over the blocks of a sorted run. */
  public static OutputRows of(BlockStore store, BlockSchema schema, Deque<StoredBlock> blocks) {
    return new StoredRowQueue(store, schema, blocks, store::free);
  }

  private StoredRowQueue(
      BlockStore store,
      BlockSchema schema,
      Deque<StoredBlock> blocks,
      Consumer<StoredBlock> releaser) {
    this.store = store;
    this.schema = schema;
    this.blocks = blocks;
    this.releaser = releaser;
  }

  /** Adds rows with no keys, by one of the store's ways to put a block. */
  public void add(RowBatch rows, BiFunction<StoredBlock, BlockStore.BlockAccess, StoredBlock> put) {
    int head = BlockEncoder.unpackedLengthsBytes(rows.rows());
    blocks.add(
        put.apply(
            new StoredBlock(head + rows.bytes(), rows.rows(), rows.bytes(), 0),
            (array, start) -> {
              BlockEncoder.writeUnpackedLengths(rows.starts(), rows.rows(), array, start);
              System.arraycopy(rows.data(), rows.start(0), array, start + head, rows.bytes());
            }));
  }

  @Override
  public boolean hasNext() {
    return !blocks.isEmpty();
  }

  @Override
  public void next(RowBatch batch) {
    store.read(blocks.element(), (array, start) -> copy(new Block(array, start, schema), batch));
    releaser.accept(blocks.remove());
  }

  private void copy(Block block, RowBatch batch) {
    StoredColumn rows = block.column(schema.columns() - 1);
    int count = block.rows();
    int[] starts = batch.startsFor(count);
    for (int i = 0; i < count; i++) {
      starts[i + 1] = starts[i] + (int) rows.integers().get(block.array(), i);
    }
    batch.setRows(count);
    System.arraycopy(block.array(), rows.binary(), batch.reserve(), 0, batch.bytes());
  }

  @Override
  public void close() {
    blocks.forEach(releaser);
    blocks.clear();
  }
}
