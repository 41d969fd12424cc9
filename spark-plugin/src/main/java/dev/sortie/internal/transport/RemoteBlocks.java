package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.BlockTag;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import scala.Product2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * A reducer's blocks from another shuffle manager's reader, each valid until the next is asked for.
 * They come in any order, and with nothing to say which map tasks have any.
 */
final class RemoteBlocks extends AbstractIterator<TaggedBlock> {
  private final Iterator<Product2<Object, Object>> records;
  private final RowCounter metrics;
  private final boolean hasWholeOutputs;
  private final Set<BlockTag> seen = new HashSet<>();

  /** For each map task and partition, the frames that came, less as many as its last one says. */
  private final Map<BlockTag, Integer> surplus = new HashMap<>();

  private @Nullable Frame waiting;

  /** Celeborn may cut a skewed partition anywhere, and so part a frame from its last. */
  RemoteBlocks(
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
  public boolean hasNext() {
    while (waiting == null && records.hasNext()) {
      Frame frame = (Frame) records.next()._2();
      BlockTag tag = frame.tag();
      // A push that timed out is sent again.
      if (seen.add(tag)) {
        int change = frame.isLast() ? -tag.sequence() : 1;
        BlockTag first = new BlockTag(tag.source(), tag.partition(), 0);
        surplus.merge(first, change, Integer::sum);
        waiting = frame;
      }
    }
    if (waiting == null
        && hasWholeOutputs
        && surplus.values().stream().anyMatch(frames -> frames != 0)) {
      throw new UncheckedIOException(
          new IOException(
              "A shuffle block of Sortie's is truncated: some of a map task's rows are missing"));
    }
    return waiting != null;
  }

  @Override
  public TaggedBlock next() {
    Frame frame = hasNext() ? waiting : null;
    if (frame == null) {
      throw new NoSuchElementException();
    }
    waiting = null;
    metrics.countRows(BlockCodec.rows(frame.array()));
    return new TaggedBlock(frame.tag(), frame.array(), frame.length());
  }
}
