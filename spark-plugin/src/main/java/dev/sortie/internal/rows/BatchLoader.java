package dev.sortie.internal.rows;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BatchDecoder;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.internal.vectors.Storage;
import dev.sortie.internal.vectors.VectorCopier;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.util.Preconditions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Turns Spark's rows, or its columnar batches, into Arrow batches of a {@link RowLayout}. */
public final class BatchLoader implements InputSink, AutoCloseable {
  private final RowLayout layout;
  private final @Nullable BiConsumer<BatchView, RowBatch> rowSink;

  /** The fields of a row that become columns. */
  private final int[] copiedFields;

  private final Storage[] storages;
  private final Batch batch;
  private final RowBuffer inputRows;
  private final @Nullable HiddenColumns keys;
  private final @Nullable HashedPartitions partitions;
  private final UnsafeRows unsafeRows;

  /** Most columns become the bytes of a row anyway, so blocks would only add copies. */
  private final boolean prefersRows;

  private Consumer<BatchView> sink;
  private @Nullable Vectors vectors;
  private @Nullable BatchDecoder blocks;
  private int bufferedRows;

  /** Turns all input into columns. */
  public BatchLoader(
      RowLayout layout, int partition, BufferAllocator allocator, Consumer<BatchView> sink) {
    this(layout, partition, allocator, sink, null);
  }

  /** With a sink for them, rows stay rows, and only their keys become columns. */
  public BatchLoader(
      RowLayout layout,
      int partition,
      BufferAllocator allocator,
      Consumer<BatchView> sink,
      @Nullable BiConsumer<BatchView, RowBatch> rowSink) {
    this.rowSink = rowSink;
    this.layout = layout;
    this.sink = sink;
    storages = layout.payloadTypes().stream().map(Storage::of).toArray(Storage[]::new);
    partitions = rowSink == null ? HashedPartitions.of(layout) : null;
    keys =
        layout.hasHiddenColumns() && partitions == null
            ? new HiddenColumns(layout, partition)
            : null;
    unsafeRows = new UnsafeRows(layout);
    SortSchema schema = layout.schema();
    copiedFields =
        IntStream.range(0, storages.length)
            .filter(field -> rowSink == null || isStoredKey(schema, field))
            .toArray();
    batch = new Batch(schema.columns(), allocator);
    IntStream.range(0, storages.length)
        .filter(field -> storages[field].columnType == ColumnType.BYTES && !schema.isKey(field))
        .forEach(batch::useDictionary);
    inputRows = new RowBuffer(storages.length);
    prefersRows =
        rowSink != null
            && 2 * Stream.of(storages).filter(each -> each != Storage.OPAQUE).count()
                < storages.length;
  }

  private static boolean isStoredKey(SortSchema schema, int field) {
    return schema.keys().stream()
        .anyMatch(key -> key.column() == field && !schema.isReadFromRow(key));
  }

  @Override
  public void addBatch(ColumnarBatch columns) {
    if (prefersRows) {
      columns.rowIterator().forEachRemaining(this::addRow);
      return;
    }
    flush();
    if (vectors == null) {
      vectors = new Vectors();
    }
    vectors.add(columns);
  }

  @Override
  public void addRow(InternalRow row) {
    inputRows.add(unsafeRows.of(row));
    boolean keysFull = keys != null && keys.add(row);
    if (++bufferedRows == batch.capacity() || inputRows.isFull() || keysFull) {
      flush();
    }
  }

  /** Spark can evaluate hidden columns only from rows. */
  @Override
  public boolean offerBlock(byte[] block) {
    if (layout.hasHiddenColumns() || rowSink != null || BlockCodec.rows(block) > batch.capacity()) {
      return false;
    }
    flush();
    if (blocks == null) {
      blocks = new BatchDecoder(layout.schema(), batch);
    }
    sink.accept(blocks.decode(block));
    return true;
  }

  /** Of its batches. */
  public SortSchema schema() {
    return layout.schema();
  }

  /**
   * Sends the batches of the rows that an action adds to another sink. It must be a loader that
   * turns all input into columns.
   */
  public void divert(Consumer<BatchView> other, Runnable adding) {
    Preconditions.checkState(rowSink == null, "This loader leaves rows as rows");
    flush();
    Consumer<BatchView> usual = sink;
    sink = other;
    adding.run();
    flush();
    sink = usual;
  }

  /** Takes back rows of diverted batches, in the order in which those were made. */
  public void addColumns(BatchView diverted) {
    flush();
    sink.accept(diverted);
  }

  /** Passes on the rows that still wait for a batch to fill. */
  public void flush() {
    if (bufferedRows > 0) {
      for (int column : copiedFields) {
        inputRows.copyField(column, storages[column], batch, column);
      }
      BatchView view = complete(bufferedRows);
      bufferedRows = 0;
      if (rowSink == null) {
        sink.accept(view);
      } else {
        rowSink.accept(view, inputRows.batch);
      }
      inputRows.clear();
    }
  }

  private BatchView complete(int rows) {
    if (keys != null) {
      keys.moveTo(batch, storages.length);
    } else if (partitions != null) {
      partitions.write(batch, rows, storages.length);
    }
    return batch.view(rows);
  }

  @Override
  public void close() {
    batch.close();
  }

  /** Columnar input. Only hidden columns go through a row. */
  private final class Vectors {
    final VectorCopier[] copiers =
        IntStream.range(0, storages.length)
            .mapToObj(
                column -> new VectorCopier(batch, column, layout.payload.get(column).dataType()))
            .toArray(VectorCopier[]::new);

    /** Those of variable width come first, since they can cut a batch short. */
    final List<Integer> columns =
        IntStream.range(0, storages.length)
            .boxed()
            .sorted(Comparator.comparing(column -> storages[column].columnType != ColumnType.BYTES))
            .toList();

    final int maxColumnBytes;
    int likelyRows = batch.capacity();

    Vectors() {
      long variable =
          Stream.of(storages).filter(each -> each.columnType == ColumnType.BYTES).count();
      maxColumnBytes = (int) Math.max(1 << 10, 2L * Batch.TARGET_BYTES / (variable + 1));
    }

    void add(ColumnarBatch input) {
      for (int from = 0; from < input.numRows(); ) {
        int rows = Math.min(likelyRows, input.numRows() - from);
        int asked = rows;
        for (int column : columns) {
          rows = copiers[column].copy(input.column(column), from, rows, maxColumnBytes);
        }
        rows = addKeys(input, from, rows);
        // It grows slowly, since a cut wastes what the earlier columns copied past it.
        likelyRows =
            Math.min(batch.capacity(), rows < asked ? rows : likelyRows + likelyRows / 8 + 1);
        from += rows;
        sink.accept(complete(rows));
      }
    }

    int addKeys(ColumnarBatch input, int from, int count) {
      for (int row = 0; keys != null && row < count; row++) {
        if (keys.add(input.getRow(from + row))) {
          return row + 1;
        }
      }
      return count;
    }
  }
}
