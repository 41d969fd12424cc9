package dev.sortie.arrow.internal.partition;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.KeyDecoder;
import dev.sortie.arrow.internal.codec.SmallKeyTable;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.partition.PartitionBufferSizer.BufferLayout;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.BlockSink;
import dev.sortie.kernels.internal.table.PartitionJob;
import dev.sortie.kernels.internal.table.PartitionRule;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns batches into blocks, each for one partition, keeping the order within each. */
public final class BlockPartitioner implements TaskSlab.Evictable, AutoCloseable {
  private final OperatorContext context;
  private final BackendCalls calls;
  private final Output output;
  private final BlockSchema shipped;
  private final BlockCodec codec;
  private final SmallKeyTable bounds;
  private final PartitionBufferSizer sizer;

  /** Null if there is one partition. */
  private final @Nullable PartitionRule rule;

  private @Nullable OpenBuffer buffer;

  private record OpenBuffer(PartitionBuffer table, BufferLayout layout, Slab slab) {}

  /** Takes the results, under the lock of the task's memory. */
  public interface Output {
    /** The block starts at index 0, and the array is the caller's again once this returns. */
    void block(int partition, byte[] block, int length);

    boolean wantsRows();

    /**
     * Sees rows, and their partitions as 32 bits each at an address, which is 0 if there is only
     * one.
     */
    void rows(BatchView rows, long partitions);
  }

  /**
   * A row's partition is the number of bounds before it. With no bounds it is the row's only key, a
   * 32-bit id, and one partition needs no key.
   *
   * @param boundBlocks blocks of keys alone, with one row fewer than there are partitions; or none
   */
  public BlockPartitioner(
      OperatorContext context,
      SortSchema schema,
      int partitions,
      List<byte[]> boundBlocks,
      Output output) {
    this.context = context;
    this.output = output;
    calls = context.newBackendCalls();
    shipped = schema.withoutKeys().blockSchema();
    codec = new BlockCodec(schema.withoutKeys());
    sizer = new PartitionBufferSizer(shipped, schema.columns().size(), partitions);
    BlockSchema keys = schema.onlyKeys().blockSchema();
    bounds = new SmallKeyTable(context.engine().allocator());
    if (partitions == 1) {
      rule = null;
    } else if (boundBlocks.isEmpty()) {
      rule = new PartitionRule.IdRule(schema.keys().get(0).column(), partitions);
    } else {
      List<Block> blocks = boundBlocks.stream().map(block -> new Block(block, 0, keys)).toList();
      rule =
          new PartitionRule.RangeRule(schema.keys(), bounds.decode(new KeyDecoder(keys), blocks));
    }
  }

  /** The batch's dictionaries must last until {@link #finish}. */
  public void add(BatchView batch) {
    synchronized (context.memory()) {
      context.memory().requireOpen();
      if (rule == null) {
        codec.encode(
            batch, context.maxRunRows(), (block, length) -> output.block(0, block, length));
        if (output.wantsRows()) {
          output.rows(batch, 0);
        }
        return;
      }
      sizer.observe(batch);
      for (int from = 0; from < batch.rows(); ) {
        from = (buffer != null ? buffer : open(batch, from)).table.append(batch, from);
        if (from < batch.rows()) {
          evict();
        }
      }
    }
  }

  private OpenBuffer open(BatchView batch, int first) {
    long share = context.memory().slabLimit();
    BufferLayout layout =
        sizer.plan(
            batch,
            first,
            context.maxRunRows(),
            tried ->
                tried.slabBytes() <= share
                    && calls.fitsDevice(
                        deviceBytes(
                            tried.capacity(), tried.binaryRoom().length, tried.tableBytes())));
    Slab slab = context.claimSlab(layout.slabBytes());
    context.memory().occupy(this);
    buffer =
        new OpenBuffer(
            new PartitionBuffer(batch, layout.capacity(), layout.binaryRoom(), slab.address),
            layout,
            slab);
    return buffer;
  }

  private ToLongFunction<Backend> deviceBytes(int rows, int columns, long tableBytes) {
    return gpu ->
        gpu.deviceBytesToPartition(
            rows, columns, tableBytes, sizer.rowBytes(rows), requireNonNull(rule).partitions());
  }

  /** Ends the input. */
  public void finish() {
    synchronized (context.memory()) {
      context.memory().requireOpen();
      evict();
    }
  }

  /** Partitions the rows so far. */
  @Override
  public void evict() {
    OpenBuffer full = buffer;
    buffer = null;
    context.memory().leave(this);
    if (full != null) {
      long start = System.nanoTime();
      partition(full.table.view(), full);
      context.statistics().sortNanos += System.nanoTime() - start;
    }
  }

  private void partition(BatchView rows, OpenBuffer in) {
    Table table = rows.table();
    long ids = in.slab.address + in.layout.tableBytes();
    Scratch scratch = new Scratch(ids + in.layout.idsBytes(), in.layout.scratchBytes());
    int blocks = sizer.blocks(table.rows());
    List<SourceColumn> sources =
        IntStream.range(0, shipped.columns())
            .mapToObj(
                i ->
                    SourceColumn.smallest(
                        table.column(i), rows.dictionaries().get(i), table.rows(), blocks))
            .toList();
    var job =
        new PartitionJob(
            table,
            requireNonNull(rule),
            shipped,
            sources,
            context.maxRunRows(),
            output.wantsRows() ? ids : 0);
    BlockSink sink =
        (partition, block, length) ->
            BackendCalls.onHost(
                () -> {
                  Batch.checkRowBytes(BlockCodec.rowBytes(block));
                  output.block(partition, block, length);
                });
    int half = table.rows() / 2 & -64;
    var outcome =
        calls.run(
            new BackendCalls.BackendCall(
                in.slab,
                table.rows(),
                table.bytes(),
                deviceBytes(table.rows(), table.columns().size(), table.bytes()),
                session -> session.partition(job, scratch, sink)),
            half > 0);
    context.countCall(outcome);
    if (outcome == BackendCalls.CallOutcome.NOT_DONE) {
      partition(rows.slice(0, half), in);
      partition(rows.slice(half, table.rows()), in);
    } else if (output.wantsRows()) {
      output.rows(rows, ids);
    }
  }

  @Override
  public void close() {
    synchronized (context.memory()) {
      buffer = null;
      context.memory().leave(this);
      bounds.close();
    }
  }
}
