package dev.sortie.internal.exchange;

import dev.sortie.internal.compat.Shuffles;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.transport.Frame;
import dev.sortie.internal.transport.MapOutputFile;
import dev.sortie.internal.transport.ShufflePath;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.HighlyCompressedMapStatus;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Writes a map task's frames, or has Spark do so, and then tells it of rows and of {@link
 * StockSizes}.
 */
final class BlockWriteProcessor extends Shuffles.WriteProcessor {
  private static final long serialVersionUID = 1L;

  private final OperatorSetup setup;
  private final ShufflePath path;
  private final boolean checksumsRows;

  /** A task has its own copy of this processor, which it shares with its copy of the RDD. */
  private transient @Nullable MapTaskFrames opened;

  BlockWriteProcessor(OperatorSetup setup, ShufflePath path, boolean checksumsRows) {
    this.path = path;
    this.setup = setup;
    this.checksumsRows = checksumsRows;
  }

  /**
   * The records that the calling task is to write. The routing is no field, since every reducer
   * gets this processor, and a range's bounds can be large.
   */
  Iterator<Product2<Object, Frame>> open(Routing routing, int source, InputCursor input) {
    opened = new MapTaskFrames(routing, setup, path, checksumsRows, source);
    return Scala.scalaIterator(opened.partition(input))
        .map(frame -> new Tuple2<>(frame.tag().partition(), frame));
  }

  @Override
  protected MapStatus write(Shuffles.MapWrite write) {
    TaskContext task = write.task();
    BlockManagerId location = SparkEnv.get().blockManager().shuffleServerId();
    long mapId = write.mapId();
    long[] sizes;
    if (path == ShufflePath.DIRECT) {
      var frames = write.records().get().map(record -> (Frame) ((Product2<?, ?>) record)._2());
      sizes =
          MapOutputFile.write(
              Scala.javaIterator(frames), write.dependency(), write.mapId(), task, reporter(task));
    } else {
      MapStatus written = write.bySpark().get();
      // Uniffle finds the attempt that counts by these.
      location = written.location();
      mapId = written.mapId();
      sizes =
          path == ShufflePath.PORTABLE && MapOutputFile.isSharedByAttempts()
              ? MapOutputFile.keptSizes(write.dependency(), mapId)
              : storedSizes(written, task);
    }
    MapTaskFrames output = Objects.requireNonNull(opened);
    reporter(task).incRecordsWritten(output.sizes.rows());
    // Spark's exchange has this metric, and its top-k does not.
    if (setup.metrics().contains(Shuffles.DATA_SIZE)) {
      setup.metric(Shuffles.DATA_SIZE).add(output.sizes.rowBytes());
      output.statistics().outputRows = output.sizes.rows();
    }
    // Never less than the truth, since readers budget their fetches by it. Nor may a block be
    // promised that is empty, as it can be where Spark has kept an earlier attempt's file.
    Arrays.setAll(sizes, i -> sizes[i] == 0 ? 0 : Math.max(sizes[i], output.sizes.storedBytes(i)));
    return Shuffles.mapStatus(location, sizes, mapId, output.checksum.value());
  }

  /**
   * With many partitions, Spark's status has only their average. An empty one may hold a cipher's
   * or codec's header, which no reader needs.
   */
  private long[] storedSizes(MapStatus written, TaskContext task) {
    long[] frameBytes = Objects.requireNonNull(opened).frameBytes;
    double compression =
        (double) task.taskMetrics().shuffleWriteMetrics().bytesWritten()
            / Math.max(1, Arrays.stream(frameBytes).sum());
    long[] sizes =
        IntStream.range(0, frameBytes.length)
            .mapToLong(
                i ->
                    written instanceof HighlyCompressedMapStatus || frameBytes[i] == 0
                        ? (long) Math.ceil(compression * (double) frameBytes[i])
                        : written.getSizeForBlock(i))
            .toArray();
    // A reader skips a partition of no size, which a manager's metrics could leave it with.
    Arrays.setAll(sizes, i -> Math.max(sizes[i], Long.signum(frameBytes[i])));
    return sizes;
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
