package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.transport.BlockSerializer;
import dev.sortie.internal.transport.CompleteBlocks;
import dev.sortie.internal.transport.FetchedBlocks;
import dev.sortie.internal.transport.Frame;
import dev.sortie.internal.transport.ShufflePath;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.jspecify.annotations.Nullable;
import scala.Product2;

/** One of Spark's shuffles, whose records are blocks. */
public final class BlockShuffle {
  private final Routing routing;
  private final OperatorSetup setup;
  private final ShufflePath path = ShufflePath.of(SparkEnv.get().conf());

  /** Spark's reducers are typed for rows, though these records are frames. */
  private final ShuffleDependency<Object, InternalRow, InternalRow> dependency;

  private @Nullable FutureAction<MapOutputStatistics> mapStage;

  public BlockShuffle(
      OperatorInput input, Routing routing, OperatorSetup setup, Shuffles.RowChecksums checksums) {
    this.routing = routing;
    this.setup = setup;
    BlockWriteProcessor processor = new BlockWriteProcessor(setup, path, checksums.computed());
    RDD<Product2<Object, Frame>> blocks =
        input.mapPartitions(
            Product2.class, (source, rows) -> processor.open(routing, source, rows));
    dependency =
        Shuffles.dependency(
            blocks,
            new PartitionIdPassthrough(routing.partitions()),
            new BlockSerializer(),
            processor,
            checksums,
            Scala.tag(InternalRow.class));
  }

  public ShuffleDependency<Object, InternalRow, InternalRow> dependency() {
    return dependency;
  }

  /** Submits the map stage, unless that has been done. */
  public synchronized FutureAction<MapOutputStatistics> submit() {
    if (mapStage == null) {
      mapStage = dependency.rdd().context().submitMapStage(dependency);
    }
    return mapStage;
  }

  /** Waits for the map stage. Its job has ended even if this throws. */
  MapOutputStatistics run() {
    FutureAction<MapOutputStatistics> job = submit();
    try {
      return Scala.await(job);
    } catch (Exception e) {
      // A shuffle may not be deleted while the scheduler has a stage for it.
      job.cancel();
      Scala.awaitEnd(job);

      throw e;
    }
  }

  /** Deletes the map output, which no running job may need. A later job computes it again. */
  void delete() {
    ShuffleCleanUp.now(dependency.rdd().context(), dependency.shuffleId());
  }

  /** Each task gets its blocks by map task, and then by partition. */
  RDD<TaggedBlock> readInOrder(ShufflePartitionSpec[] tasks) {
    return new FetchedBlocks(
        new ShuffledRowRDD(dependency, setup.metrics(), tasks),
        setup.metrics(),
        path,
        CompleteBlocks::new,
        true);
  }

  public ExchangeOutputRdd read() {
    return rows(new ShuffledRowRDD(dependency, setup.metrics()));
  }

  public ExchangeOutputRdd read(ShufflePartitionSpec[] partitions) {
    return rows(new ShuffledRowRDD(dependency, setup.metrics(), partitions));
  }

  private ExchangeOutputRdd rows(ShuffledRowRDD reducers) {
    return new ExchangeOutputRdd(
        new FetchedBlocks(reducers, setup.metrics(), path, CompleteBlocks::new, false), routing);
  }
}
