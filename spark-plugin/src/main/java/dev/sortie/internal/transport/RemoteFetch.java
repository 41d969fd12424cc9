package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockTag;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.Iterator;

/**
 * A reducer's frames from another shuffle manager's reader. They come in any order, and with
 * nothing to say which map tasks have any.
 */
final class RemoteFetch implements FrameSource {
  private final Iterator<Product2<Object, Object>> records;
  private final RowCounter metrics;
  private final boolean hasWholeOutputs;
  private final Set<BlockTag> seen = new HashSet<>();

  /** Celeborn may cut a skewed partition anywhere, and so part a frame from its last. */
  RemoteFetch(
      ShuffleDependency<?, ?, ?> shuffle,
      ShuffleRange range,
      boolean isSkewSplit,
      TaskContext task,
      RowCounter metrics) {
    this.metrics = metrics;
    hasWholeOutputs = !isSkewSplit;
    records =
        SparkEnv.get()
            .shuffleManager()
            .getReader(
                shuffle.shuffleHandle(),
                range.startMap(),
                range.endMap(),
                range.startPartition(),
                range.endPartition(),
                task,
                metrics)
            .read();
  }

  @Override
  public @Nullable Frame nextFrame() {
    while (records.hasNext()) {
      Frame frame = (Frame) records.next()._2();
      // A push that timed out is sent again.
      if (seen.add(frame.tag())) {
        return frame;
      }
    }
    return null;
  }

  @Override
  public void countRows(long rows) {
    metrics.countRows(rows);
  }

  @Override
  public Map<Integer, Integer> promisedPartitions() {
    return Map.of();
  }

  @Override
  public boolean hasWholeOutputs() {
    return hasWholeOutputs;
  }

  /** Only that manager could have the map task run again. */
  @Override
  public RuntimeException failure(int mapIndex, IOException damage) {
    return new UncheckedIOException(damage);
  }
}
