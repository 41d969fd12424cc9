package dev.sortie.internal.loading;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BatchDecoder;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.vectors.ColumnForm;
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

  private final ColumnForm[] forms;
  private final Batch batch;
  private final RowTransposer inputRows;
  private final @Nullable HiddenColumnLoader keys;
  private final @Nullable PartitionHasher partitions;
  private final UnsafeRowConverter unsafeRows;

  /** Most columns become the bytes of a row anyway, so blocks would only add copies. */
  private final boolean prefersRows;

  private Consumer<BatchView> sink;
  private @Nullable VectorLoader vectors;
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
    forms = layout.payloadTypes().stream().map(ColumnForm::of).toArray(ColumnForm[]::new);
    partitions = rowSink == null ? PartitionHasher.of(layout) : null;
    keys =
        layout.hasHiddenColumns() && partitions == null
            ? new HiddenColumnLoader(layout, partition)
            : null;
    unsafeRows = new UnsafeRowConverter(layout);
    SortSchema schema = layout.schema();
    copiedFields =
        IntStream.range(0, forms.length)
            .filter(field -> rowSink == null || isStoredKey(schema, field))
            .toArray();
    batch = new Batch(schema.columns(), allocator);
    IntStream.range(0, forms.length)
        .filter(field -> forms[field].columnType == ColumnType.BYTES && !schema.isKey(field))
        .forEach(batch::useDictionary);
    inputRows = new RowTransposer(forms.length);
    prefersRows =
        rowSink != null
            && 2 * Stream.of(forms).filter(each -> each != ColumnForm.OPAQUE).count()
                < forms.length;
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
      vectors = new VectorLoader(batch, layout.payloadTypes(), keys);
    }
    vectors.add(columns, rows -> sink.accept(complete(rows)));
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
        inputRows.copyField(column, forms[column], batch, column);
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
      keys.moveTo(batch, forms.length);
    } else if (partitions != null) {
      partitions.write(batch, rows, forms.length);
    }
    return batch.view(rows);
  }

  @Override
  public void close() {
    batch.close();
  }
}
