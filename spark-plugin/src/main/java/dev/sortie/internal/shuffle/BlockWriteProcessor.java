package dev.sortie.internal.shuffle;

import dev.sortie.internal.task.OperatorSetup;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import scala.collection.Iterator;

/** Has Spark write the blocks, and then tells it of rows and of {@link StockSizes}. */
final class BlockWriteProcessor extends ShuffleWriteProcessor {
  private static final long serialVersionUID = 1L;

  /** Spark's exchange has this metric, and its top-k does not. */
  private static final String DATA_SIZE = "dataSize";

  private final OperatorSetup setup;

  BlockWriteProcessor(OperatorSetup setup) {
    this.setup = setup;
  }

  @Override
  public MapStatus write(
      Iterator<Object> records,
      ShuffleDependency<?, ?, ?> dependency,
      long mapId,
      int mapIndex,
      TaskContext task) {
    MapStatus written = super.write(records, dependency, mapId, mapIndex, task);
    MapOutput output = (MapOutput) (Object) records;
    reporter(task).incRecordsWritten(output.sizes.rows());
    if (setup.metrics().contains(DATA_SIZE)) {
      setup.metric(DATA_SIZE).add(output.sizes.rowBytes());
      output.statistics().outputRows = output.sizes.rows();
    }
    long[] sizes = new long[dependency.partitioner().numPartitions()];
    for (int i = 0; i < sizes.length; i++) {
      // Never less than the truth, since readers budget their fetches by it.
      sizes[i] = Math.max(written.getSizeForBlock(i), output.sizes.storedBytes(i));
    }
    return MapStatus$.MODULE$.apply(written.location(), sizes, mapId, written.checksumValue());
  }

  private ShuffleWriteMetricsReporter reporter(TaskContext task) {
    return new SQLShuffleWriteMetricsReporter(
        task.taskMetrics().shuffleWriteMetrics(), setup.metrics());
  }

  /** Leaves out the records that Spark counts, which are blocks. */
  @Override
  public ShuffleWriteMetricsReporter createMetricsReporter(TaskContext task) {
    return new SQLShuffleWriteMetricsReporter(
        task.taskMetrics().shuffleWriteMetrics(), setup.metrics()) {
      @Override
      public void incRecordsWritten(long blocks) {}

      @Override
      public void decRecordsWritten(long blocks) {}
    };
  }
}
