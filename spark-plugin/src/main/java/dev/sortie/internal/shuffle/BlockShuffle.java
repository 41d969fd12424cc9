package dev.sortie.internal.shuffle;

import dev.sortie.arrow.internal.BlockFormat;
import dev.sortie.internal.Scala;
import dev.sortie.internal.task.OperatorSetup;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Product2;

/** One of Spark's shuffles, whose records are blocks. */
public final class BlockShuffle {
  private static final String[] ROW_CHECKSUM_SETTINGS = {
    "spark.sql.shuffle.orderIndependentChecksum.enabled",
    "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch"
  };

  private final Routing routing;
  private final OperatorSetup setup;
  private final ShuffleDependency<Object, InternalRow, InternalRow> dependency;

  /** The input holds rows or columnar batches. */
  public <T> BlockShuffle(RDD<T> input, Routing routing, OperatorSetup setup) {
    this.routing = routing;
    this.setup = setup;
    RDD<Product2<Object, InternalRow>> blocks =
        Scala.mapPartitions(
            input, Product2.class, (index, items) -> new MapOutput(routing, setup, index, items));
    dependency =
        new ShuffleDependency<>(
            blocks,
            new PartitionIdPassthrough(routing.partitions()),
            new BlockSerializer(),
            Option.empty(),
            Option.empty(),
            false,
            new BlockWriteProcessor(setup),
            Scala.tag(int.class),
            Scala.tag(InternalRow.class),
            Scala.tag(InternalRow.class));
  }

  /** Says why this application's shuffles have to stay Spark's own, if they do. */
  public static Optional<String> refusal(SQLConf conf) {
    Class<?> manager = SparkEnv.get().shuffleManager().getClass();
    if (manager != SortShuffleManager.class) {
      return Optional.of("Sortie is not tested with the shuffle manager " + manager.getName());
    }
    for (String setting : ROW_CHECKSUM_SETTINGS) {
      if (Boolean.parseBoolean(conf.getConfString(setting, "false").strip())) {
        return Optional.of(setting + " needs a shuffle of rows");
      }
    }
    return Optional.empty();
  }

  public ShuffleDependency<Object, InternalRow, InternalRow> dependency() {
    return dependency;
  }

  public BlockRows read() {
    return rows(
        new ShuffledRowRDD(dependency, setup.metrics()),
        IntStream.rangeClosed(1, routing.partitions()).toArray());
  }

  public BlockRows read(ShufflePartitionSpec[] partitions) {
    return rows(
        new ShuffledRowRDD(dependency, setup.metrics(), partitions),
        Arrays.stream(partitions).mapToInt(BlockShuffle::endPartition).toArray());
  }

  private static int endPartition(ShufflePartitionSpec spec) {
    if (spec instanceof CoalescedPartitionSpec coalesced) {
      return coalesced.endReducerIndex();
    }
    if (spec instanceof PartialMapperPartitionSpec local) {
      return local.endReducerIndex();
    }
    // What is left is a part of one skewed partition.
    return spec instanceof CoalescedMapperPartitionSpec local ? local.numReducers() : 0;
  }

  private BlockRows rows(ShuffledRowRDD records, int[] endPartitions) {
    OperatorSetup shipped = setup;
    RDD<byte[]> blocks =
        Scala.mapPartitions(
            records,
            byte[].class,
            (index, wrapped) -> {
              var ofTask = TaskContext.get().taskMetrics().createTempShuffleReadMetrics();
              SQLMetric ofOperator = shipped.metric(SQLShuffleReadMetricsReporter.RECORDS_READ());
              return new CompleteBlocks(
                  wrapped.map(
                      record -> {
                        byte[] block = BlockSerializer.unwrap(record);
                        // Spark has counted the block as one record.
                        long uncounted = BlockFormat.rows(block) - 1L;
                        ofTask.incRecordsRead(uncounted);
                        ofOperator.set(ofOperator.value() + uncounted);
                        return block;
                      }),
                  endPartitions[index]);
            });
    return new BlockRows(blocks, routing.layout().payloadTypes());
  }
}
