package dev.sortie.arrow.internal.external;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.gpurun.GpuRun;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.run.RowBlockWriter;
import dev.sortie.arrow.internal.run.RunSorter;
import dev.sortie.arrow.internal.run.TieOrder;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.store.TaskEndedException;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.IntFunction;
import org.apache.arrow.util.Preconditions;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort of any number of rows. They are cut into runs as large as memory allows, which are
 * merged. Columns that one call to a GPU can take stay columns until then; all else becomes Spark's
 * rows at once.
 *
 * <p>Once its rows have all been read or dropped, it can sort more. Any thread may use it.
 */
public final class ExternalSorter implements RowSource, AutoCloseable {
  private final OperatorContext context;
  private final BlockStore store;
  private final BackendCalls calls;
  private final SortSchema schema;

  private final boolean isUnordered;
  private final BlockCodec codec;
  private final RowBlockWriter writer;
  private final RunSorter sorter;
  private final GpuRun gpuRun;
  private final RunFormation runs;
  private @Nullable GroupCut groups;
  private @Nullable OutputRows output;
  private boolean closed;

  /** With a top-k, it gives only the first rows. */
  public ExternalSorter(OperatorContext context, SortSchema schema, @Nullable TopKSelection topK) {
    this(context, schema, topK, false);
  }

  /**
   * For input that comes in any order. Ties are ordered by their {@linkplain #setOrigin origin}
   * first.
   */
  public static ExternalSorter ofUnorderedInput(OperatorContext context, SortSchema schema) {
    return new ExternalSorter(context, schema, null, true);
  }

  private ExternalSorter(
      OperatorContext context,
      SortSchema schema,
      @Nullable TopKSelection topK,
      boolean isUnordered) {
    this.isUnordered = isUnordered;
    this.context = context;
    this.schema = schema;

    store = context.store();
    calls = context.newBackendCalls();
    codec = new BlockCodec(schema);
    writer = new RowBlockWriter(schema, store, context.maxRunRows());
    SortSchema ofRuns = isUnordered ? schema.withLastKey(ColumnType.INT64) : schema;
    sorter = new RunSorter(context, calls, ofRuns);
    gpuRun = new GpuRun(context, calls, schema);
    runs = new RunFormation(context, calls, ofRuns, sorter, writer, topK);
  }

  /**
   * Of the rows that are added from now on. A sort of unordered input needs it before the first.
   */
  public void setOrigin(long origin) {
    Preconditions.checkState(isUnordered, "This sort takes its input in order");
    synchronized (context.memory()) {
      writer.setOrigin(origin);
    }
  }

  /**
   * Lets it leave out rows that are not selected. The reader must still look for any that remain.
   */
  public void wantOnly(GroupCut selection) {
    synchronized (context.memory()) {
      groups = selection;
      runs.wantOnly(selection);
    }
  }

  /** Has it order the rows that tie on all the schema's keys. It must come before any row. */
  public void breakTiesWith(TieOrder breaker) {
    sorter.comparator.breakTiesWith(breaker, isUnordered);
  }

  /** As {@code RunComparator.cutLongBinaries}. It must come before any row. */
  public void cutLongBinaries(IntFunction<TieOrder> fromKey) {
    sorter.comparator.cutLongBinaries(fromKey, isUnordered);
  }

  /** Adds rows that have all their columns. */
  public void add(BatchView batch) {
    synchronized (context.memory()) {
      if (keepsColumns()) {
        codec.encode(batch, context.maxRunRows(), this::addColumns);
      } else {
        writer.ofBatch(batch, runs::add);
      }
    }
  }

  private void addColumns(byte[] block, int length) {
    if (!keepsColumns()) {
      runs.add(writer.ofColumns(codec.parse(block, 0)));
      return;
    }
    long spilled = context.statistics().spilledBytes;
    StoredBlock stored = BlockSequencer.store(store, codec, block, length);
    // Input that outgrows memory is better spilled once, as sorted runs.
    if (!gpuRun.add(stored) || context.statistics().spilledBytes > spilled) {
      decodeColumns();
    }
  }

  /** Adds Spark's rows, with a batch in which only the keys' columns are filled. */
  public void add(BatchView batch, RowBatch rows) {
    synchronized (context.memory()) {
      decodeColumns();
      List<StoredBlock> blocks = new ArrayList<>();
      writer.ofRows(batch.keys(schema).table(), rows, blocks::add);
      blocks.forEach(runs::add);
    }
  }

  /** Adds a block of this sort's columns. */
  public void add(StoredBlock columns) {
    synchronized (context.memory()) {
      if (!keepsColumns()) {
        decode(columns);
      } else if (!gpuRun.add(columns)) {
        decodeColumns();
      }
    }
  }

  boolean hasGpu() {
    return calls.hasGpu();
  }

  private boolean keepsColumns() {
    return calls.hasGpu() && sorter.comparator.ties() == null && !isUnordered && runs.isUnused();
  }

  private void decodeColumns() {
    gpuRun.takeBlocks().forEach(this::decode);
  }

  private void decode(StoredBlock columns) {
    List<Block> one = new ArrayList<>(1);
    StoredBlock rows;
    try (PinnedBlocks pin = new PinnedBlocks(store)) {
      pin.add(columns, (array, start) -> one.add(codec.parse(array, start)));
      rows = writer.ofColumns(one.get(0));
    }
    store.free(columns);
    runs.add(rows);
  }

  /** Ends the input, whose rows can then be read. */
  public void finish() {
    synchronized (context.memory()) {
      if (closed) {
        throw new TaskEndedException();
      }
      dropOutput();
      output = gpuRun.isEmpty() ? null : gpuRun.sort(groups);
      if (output == null) {
        decodeColumns();
        output = runs.finish();
      }
    }
  }

  @Override
  public boolean hasNext() {
    synchronized (context.memory()) {
      if (output != null) {
        context.memory().requireOpen();
      }
      return output != null && output.hasNext();
    }
  }

  @Override
  public void next(RowBatch batch) {
    synchronized (context.memory()) {
      context.memory().requireOpen();
      if (!hasNext()) {
        throw new NoSuchElementException("The sort has no more rows, or is closed");
      }
      requireNonNull(output).next(batch);
    }
  }

  /** Frees the sorted rows that have not been read. */
  public void dropOutput() {
    synchronized (context.memory()) {
      if (output != null) {
        output.close();
        output = null;
      }
    }
  }

  /** Frees its native memory. The store, which holds the rest, belongs to the caller. */
  @Override
  public void close() {
    synchronized (context.memory()) {
      closed = true;
      dropOutput();
    }
  }
}
