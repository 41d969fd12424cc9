package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.partition.BlockPartitioner;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.executor.TaskScope;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.transport.BlockCompressor;
import dev.sortie.internal.transport.Frame;
import dev.sortie.internal.transport.OutgoingBlocks;
import dev.sortie.internal.transport.ShufflePath;
import java.util.Iterator;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;

/** One map task's rows or columnar batches, as frames in the order of their partitions. */
final class MapTaskFrames implements BlockPartitioner.Output {
  final StockSizes sizes;
  final RowChecksum checksum;

  /** Of each partition's frames. */
  final long[] frameBytes;

  private final Routing routing;
  private final int source;
  private final boolean checksumsRows;
  private final TaskScope scope;
  private final OutgoingBlocks blocks;

  /** Of the latest block. */
  private int partition;

  MapTaskFrames(
      Routing routing, OperatorSetup setup, ShufflePath path, boolean checksumsRows, int source) {
    this.routing = routing;
    this.source = source;
    this.checksumsRows = checksumsRows;
    int fields = routing.layout().fields();
    BlockCodec codec = new BlockCodec(routing.layout().schema().withoutKeys());
    scope = new TaskScope(TaskContext.get(), setup);
    sizes = new StockSizes(codec, routing.partitions());
    checksum = new RowChecksum(fields);
    frameBytes = new long[routing.partitions()];
    boolean compresses =
        path == ShufflePath.DIRECT
            && SparkEnv.get().conf().getBoolean("spark.shuffle.compress", true);
    blocks =
        new OutgoingBlocks(
            scope.context().store(),
            source,
            compresses ? new BlockCompressor(codec, fields) : null);
  }

  /** Reads all the input. */
  Iterator<Frame> partition(InputCursor input) {
    long start = System.nanoTime();
    BufferAllocator allocator = scope.context().engine().allocator();
    BlockPartitioner partitioner =
        new BlockPartitioner(
            scope.context(),
            routing.layout().schema(),
            routing.partitionsOfKeys(),
            routing.boundBlocks(allocator),
            this);
    // The partitioner closes first, since another thread may evict rows that use the loader's
    // dictionaries.
    try (BatchLoader loader =
            new BatchLoader(routing.layout(), source, allocator, partitioner::add);
        partitioner) {
      input.feedAll(loader);
      loader.flush();
      partitioner.finish();
    } finally {
      partitioner.close();
    }
    if (routing.hasRowCounts()) {
      RangeRowCounts.write(sizes.rowsByPartition(), blocks, frameBytes);
    }
    statistics().loadNanos = System.nanoTime() - start - statistics().sortNanos;
    return blocks.frames();
  }

  @Override
  public void block(int found, byte[] block, int length) {
    partition = routing.place(found, partition, frameBytes[partition]);
    long stockBytes = sizes.add(partition, block);
    frameBytes[partition] += blocks.add(partition, block, length, stockBytes);
  }

  @Override
  public boolean wantsRows() {
    return checksumsRows;
  }

  @Override
  public void rows(BatchView batch, long partitions) {
    checksum.add(batch, partitions);
  }

  OperatorStatistics statistics() {
    return scope.context().statistics();
  }
}
