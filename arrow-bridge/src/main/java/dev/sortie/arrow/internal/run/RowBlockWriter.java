package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.RowBuilder;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Makes the blocks of a run, in which rows stay rows: a column for each key that cannot be read
 * from the row, and then one that holds each row whole, as Spark's. A sort moves each row once.
 */
public final class RowBlockWriter {
  private final SortSchema schema;
  private final BlockStore store;
  private final int maxRows;
  private final int nullBitsBytes;
  private final BlockEncoder encoder = new BlockEncoder();
  private final RowBuilder rowBuilder;
  private int[] lengths = new int[0];
  private OptionalLong origin = OptionalLong.empty();

  /** Adds up one field's binaries in some rows. */
  private interface FieldBytes {
    long of(int field, int from, int to);
  }

  /** Writes some rows one after another. */
  private interface RowCopier {
    void copy(int from, int to, byte[] array, int start);
  }

  public RowBlockWriter(SortSchema schema, BlockStore store, int maxRows) {
    this.schema = schema;
    this.store = store;
    this.maxRows = Math.min(maxRows, Block.MAX_ROWS);
    nullBitsBytes = schema.blockSchema().nullBitsBytes();
    rowBuilder = new RowBuilder(schema.blockSchema());
  }

  /** The columns of blocks with these keys. */
  static BlockSchema blockSchema(BlockSchema keys) {
    List<Integer> widths = new ArrayList<>(keys.widths());
    widths.add(Column.VARIABLE);
    return new BlockSchema(widths, 0);
  }

  /** Gives the unsorted rows that follow this value as one more key. */
  public void setOrigin(long value) {
    origin = OptionalLong.of(value);
  }

  /** Decodes a block of columns, which must stay as it is meanwhile, straight into the store. */
  public StoredBlock ofColumns(Block columns) {
    encoder.begin(0, 0, columns.rows());
    long binaryBytes = 0;
    for (KeyColumn key : schema.keys()) {
      if (!schema.isReadFromRow(key)) {
        encoder.addStored(columns, key.column());
      }
      binaryBytes += columns.column(key.column()).binaryBytes();
    }
    origin.ifPresent(encoder::addConstant);
    encoder.addLengths(rowBuilder.measure(columns), columns.rowBytes());
    return store.putRunInput(
        describe(columns.rows(), columns.rowBytes(), binaryBytes),
        headThen((array, start) -> rowBuilder.write(0, columns.rows(), array, start)));
  }

  /** Writes a batch that has all its columns straight into the store, as rows. */
  public void ofBatch(BatchView batch, Consumer<StoredBlock> sink) {
    int[] sizes = rowBuilder.measure(batch.table(), batch.dictionaries());
    storeRows(
        batch.keys(schema).table(),
        row -> sizes[row],
        rowBuilder::binaryBytes,
        rowBuilder::write,
        sink);
  }

  /** Stores rows as they are, beside their keys. */
  public void ofRows(Table keys, RowBatch rows, Consumer<StoredBlock> sink) {
    storeRows(
        keys,
        rows::length,
        (field, from, to) -> binaryBytes(rows, field, from, to),
        (from, to, array, start) ->
            System.arraycopy(
                rows.data(), rows.start(from), array, start, rows.start(to) - rows.start(from)),
        sink);
  }

  private void storeRows(
      Table keys,
      IntUnaryOperator length,
      FieldBytes fieldBytes,
      RowCopier rows,
      Consumer<StoredBlock> sink) {
    for (int next = 0; next < keys.rows(); ) {
      int from = next;
      int to = cut(length, row -> 0, from, keys.rows(), maxRows, Block.MAX_ROW_BYTES);
      long binaryBytes = encodeKeys(keys, 0, from, to);
      for (KeyColumn key : schema.keys()) {
        if (schema.isReadFromRow(key) && schema.columns().get(key.column()) == ColumnType.BYTES) {
          binaryBytes += fieldBytes.of(key.column(), from, to);
        }
      }
      origin.ifPresent(encoder::addConstant);
      sink.accept(
          store.putRunInput(
              endHead(to - from, binaryBytes),
              headThen((array, start) -> rows.copy(from, to, array, start))));
      next = to;
    }
  }

  /**
   * Stores the first of the given sorted rows, whose keys must still be in the slab.
   *
   * @param isRunInput whether they will be sorted again
   */
  public StoredBlock ofSorted(
      RunOrder run, int from, int to, int mostRows, long mostBytes, boolean isRunInput) {
    SortedSpans rows = run.rows();
    Column[] binaries =
        run.keys().columns().stream().filter(Column::isVariable).toArray(Column[]::new);
    Column[] storedBinaries = stored(run.keys()).filter(Column::isVariable).toArray(Column[]::new);
    int end =
        cut(
            rows::length,
            place -> binaryBytes(storedBinaries, run.order(), place),
            from,
            to,
            Math.min(maxRows, mostRows),
            Math.min(Block.MAX_ROW_BYTES, mostBytes));
    encodeKeys(run.keys(), run.order(), from, end);
    long binaryBytes = 0;
    for (int place = from; binaries.length > 0 && place < end; place++) {
      binaryBytes += binaryBytes(binaries, run.order(), place);
    }
    StoredBlock block = endHead(end - from, binaryBytes);
    BlockStore.BlockAccess writer = headThen((array, start) -> rows.copy(from, end, array, start));
    return isRunInput ? store.putRunInput(block, writer) : store.put(block, writer);
  }

  private static int binaryBytes(Column[] binaries, long order, int place) {
    int bytes = 0;
    for (Column binary : binaries) {
      int row = Memory.getInt(order + 4L * place);
      bytes += binary.offset(row + 1) - binary.offset(row);
    }
    return bytes;
  }

  /**
   * Notes the lengths of one block's rows, and returns where they end. A computed key can be far
   * larger than its row.
   */
  private int cut(
      IntUnaryOperator length,
      IntUnaryOperator keyBytes,
      int from,
      int to,
      int mostRows,
      long mostBytes) {
    int count = Math.min(to - from, mostRows);
    lengths = lengths.length < count ? new int[Math.min(2 * count, Block.MAX_ROWS)] : lengths;
    long bytes = 0;
    for (int i = 0; i < count; i++) {
      lengths[i] = length.applyAsInt(from + i);
      bytes += (long) lengths[i] + keyBytes.applyAsInt(from + i);
      if (bytes > mostBytes && i > 0) {
        return from + i;
      }
    }
    return from + count;
  }

  private StoredBlock endHead(int rows, long binaryBytes) {
    int rowBytes = Arrays.stream(lengths, 0, rows).sum();
    encoder.addLengths(lengths, rowBytes);
    return describe(rows, rowBytes, binaryBytes);
  }

  /** The keys that wait beside their rows, which the origin does too. */
  private Stream<Column> stored(Table keys) {
    return IntStream.range(0, keys.columns().size())
        .filter(i -> i >= schema.keys().size() || !schema.isReadFromRow(schema.keys().get(i)))
        .mapToObj(keys::column);
  }

  private long binaryBytes(RowBatch rows, int field, int from, int to) {
    long bytes = 0;
    for (int i = from; i < to; i++) {
      bytes += (int) KeyReader.binaryOfField(rows.data(), rows.start(i), nullBitsBytes, field);
    }
    return bytes;
  }

  /** Returns the bytes of the binaries among those that are stored. */
  private long encodeKeys(Table keys, long order, int from, int to) {
    encoder.begin(order, from, to);
    stored(keys).forEach(column -> encoder.add(SourceColumn.plain(column), 0, false));
    return encoder.binaryBytes();
  }

  private StoredBlock describe(int rows, int rowBytes, long binaryBytes) {
    Batch.checkRowBytes(rows == 1 ? Math.max(rowBytes, binaryBytes) : 0);
    return new StoredBlock(encoder.length() + rowBytes, rows, rowBytes, binaryBytes);
  }

  private BlockStore.BlockAccess headThen(BlockStore.BlockAccess rows) {
    return (array, start) -> {
      System.arraycopy(encoder.buffer(), 0, array, start, encoder.length());
      rows.access(array, start + encoder.length());
    };
  }
}
