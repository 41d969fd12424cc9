package dev.sortie.internal.shuffle;

import dev.sortie.arrow.internal.BlockFormat;
import dev.sortie.internal.Scala;
import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.task.OperatorSetup;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.apache.spark.PartitionIdPassthrough;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedMapperPartitionSpec;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialMapperPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import scala.Product2;

/** One of Spark's shuffles, whose records are blocks. */
public final class BlockShuffle {
  private final Routing routing;
  private final OperatorSetup setup;
  private final ShuffleDependency<Object, InternalRow, InternalRow> dependency;

  /** The input holds rows or columnar batches. */
  public <T> BlockShuffle(
      RDD<T> input, Routing routing, OperatorSetup setup, Shuffles.RowChecksums checksums) {
    this.routing = routing;
    this.setup = setup;
    BlockWriteProcessor processor = new BlockWriteProcessor(routing, setup, checksums.computed());
    RDD<Product2<Object, InternalRow>> blocks =
        Scala.mapPartitions(input, Product2.class, processor::open);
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
