package dev.sortie.arrow.internal.codec;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.CountedMemory;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockCuts;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.Encoding;
import dev.sortie.kernels.internal.block.RowBuilder;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.block.StoredColumn;
import java.util.ArrayList;
import java.util.List;

/**
 * Encodes batches as blocks of one schema, and reads such blocks as rows. A block starts at index 0
 * of its array, which has {@link #SLACK_BYTES} after it.
 */
public final class BlockCodec {
  public static final int SLACK_BYTES = Block.SLACK_BYTES;

  private final BlockSchema schema;
  private final BlockEncoder encoder = new BlockEncoder();
  private final RowBuilder rowBuilder;
  private final boolean hasBinaries;

  /** Takes a block, in an array that the next one reuses. */
  public interface BlockConsumer {
    void accept(byte[] block, int length);
  }

  public BlockCodec(SortSchema schema) {
    this.schema = schema.blockSchema();
    rowBuilder = new RowBuilder(this.schema);
    hasBinaries = this.schema.widths().contains(Column.VARIABLE);
  }

  public static int rows(byte[] block) {
    return Block.rows(block, 0);
  }

  public static int rows(byte[] array, int start) {
    return Block.rows(array, start);
  }

  BlockSchema schema() {
    return schema;
  }

  /** What the block's rows take as Spark's. */
  public static int rowBytes(byte[] block) {
    return Block.rowBytes(block, 0);
  }

  public Block parse(byte[] array, int start) {
    return new Block(array, start, schema);
  }

  /** Of all the block's binaries, as decoded. */
  public long binaryBytes(byte[] block) {
    if (!hasBinaries) {
      return 0;
    }
    Block parsed = parse(block, 0);
    long bytes = 0;
    for (int column = 0; column < schema.columns(); column++) {
      bytes += parsed.column(column).binaryBytes();
    }
    return bytes;
  }

  /**
   * Where a column lies in a block.
   *
   * @param plainBinary where its binaries start, if they lie there as they are, up to its end; or
   *     else 0
   * @param isCoded whether its binaries are compressed already
   */
  public record ColumnExtent(int start, int end, int plainBinary, boolean isCoded) {}

  public List<ColumnExtent> extents(byte[] block) {
    Block parsed = parse(block, 0);
    List<ColumnExtent> extents = new ArrayList<>(schema.columns());
    for (int i = 0; i < schema.columns(); i++) {
      StoredColumn column = parsed.column(i);
      extents.add(
          new ColumnExtent(
              column.start(),
              column.end(),
              column.encoding() == Encoding.BINARY ? column.binary() : 0,
              column.encoding() == Encoding.WORDS));
    }
    return extents;
  }

  /**
   * Encodes as many of the batch's leading columns as the schema has, with no search for repeated
   * words.
   */
  public void encode(BatchView batch, int maxBlockRows, BlockConsumer consumer) {
    int rows = batch.rows();
    List<SourceColumn> sources = new ArrayList<>();
    for (int i = 0; i < schema.columns(); i++) {
      Column column = batch.table().column(i);
      BinaryDictionary dictionary = batch.dictionaries().get(i);
      sources.add(
          dictionary == null
              ? SourceColumn.plain(column)
              : SourceColumn.ofIds(column, dictionary, rows, Math.max(2, rows / maxBlockRows)));
    }
    try (CountedMemory memory = new CountedMemory(4L * rows)) {
      long sizes = memory.address;
      SourceColumn.measureRows(schema, sources, 0, rows, sizes);
      for (int from = 0, to; from < rows; from = to) {
        to = BlockCuts.next(sizes, schema, from, rows, maxBlockRows);
        Batch.checkRowBytes(Memory.getInt(sizes + 4L * from));
        encoder.encode(schema, sources, 0, from, to);
        consumer.accept(encoder.buffer(), encoder.length());
      }
    }
  }

  /** Replaces the batch's rows with the block's. */
  public void decode(byte[] array, int start, RowBatch batch) {
    Block block = parse(array, start);
    int[] lengths = rowBuilder.measure(block);
    batch.clear();
    for (int row = 0, rows = block.rows(); row < rows; row++) {
      batch.list(lengths[row]);
    }
    rowBuilder.write(0, block.rows(), batch.reserve(), 0);
  }
}
