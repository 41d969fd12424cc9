package dev.sortie.arrow.internal.codec;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.DictionaryBuilder;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.ColumnDecoder;

/** Turns blocks back into batches, with no rows in between. */
public final class BatchDecoder {
  private final BlockSchema schema;
  private final Batch batch;
  private final ColumnDecoder decoder = new ColumnDecoder();

  /** The batch and the blocks must have all of the schema's columns. */
  public BatchDecoder(SortSchema schema, Batch batch) {
    this.schema = schema.blockSchema();
    this.batch = batch;
  }

  /** Takes a block at the start of its array, of no more rows than the batch holds. */
  public BatchView decode(byte[] array) {
    Block block = new Block(array, 0, schema);
    for (int column = 0; column < schema.columns(); column++) {
      Memory.fill(batch.validity(column), (block.rows() + 63) / 64 * 8L, (byte) -1);
      if (schema.width(column) != Column.VARIABLE) {
        Column numbers =
            new Column(schema.width(column), batch.validity(column), 0, batch.values(column));
        decoder.append(block, column, numbers, 0);
      } else if (!decodeIds(block, column)) {
        decodeBinaries(block, column);
      }
    }
    return batch.view(block.rows());
  }

  private boolean decodeIds(Block block, int column) {
    DictionaryBuilder dictionary = batch.dictionary(column);
    Column ids =
        new Column(BinaryDictionary.ID_BYTES, batch.validity(column), 0, batch.offsets(column));
    return dictionary != null && decoder.writeIds(block, column, dictionary::idOf, ids);
  }

  private void decodeBinaries(Block block, int column) {
    batch.dropDictionary(column);
    batch.reserve(column, block.column(column).binaryBytes());
    Memory.putInt(batch.offsets(column), 0);
    Column binaries =
        new Column(
            Column.VARIABLE, batch.validity(column), batch.offsets(column), batch.values(column));
    decoder.append(block, column, binaries, 0);
  }
}
