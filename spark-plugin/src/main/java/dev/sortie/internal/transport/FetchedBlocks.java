package dev.sortie.internal.transport;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.ShuffledRowRDDPartition;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * A shuffle's output as blocks. Spark's own RDD says what each reducer reads, and where it should
 * run.
 */
public final class FetchedBlocks extends RDD<TaggedBlock> {
  private static final long serialVersionUID = 1L;

  private final ShuffledRowRDD reducers;
  private final Map<String, SQLMetric> metrics;
  private final ShufflePath path;
  private final FetchReader reader;
  private final boolean inOrder;

  /** Turns one reducer's records into blocks. */
  public interface FetchReader extends Serializable {
    Iterator<TaggedBlock> blocks(ShuffleFetch fetch);
  }

  /** In order, a task fetches one shuffle block at a time, by map task and then by partition. */
  public FetchedBlocks(
      ShuffledRowRDD reducers,
      Map<String, SQLMetric> metrics,
      ShufflePath path,
      FetchReader reader,
      boolean inOrder) {
    super(reducers.context(), reducers.dependencies(), Scala.tag(TaggedBlock.class));
    this.reducers = reducers;
    this.metrics = metrics;
    this.reader = reader;
    this.path = path;
    this.inOrder = inOrder;
  }

  @Override
  public Partition[] getPartitions() {
    return reducers.partitions();
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    return reducers.preferredLocations(partition);
  }

  @Override
  public Iterator<TaggedBlock> compute(Partition partition, TaskContext task) {
    ShufflePartitionSpec spec = ((ShuffledRowRDDPartition) partition).spec();
    ShuffleRange range = ShuffleRange.of(spec);
    if (path == ShufflePath.REMOTE) {
      boolean isSkewSplit = spec instanceof PartialReducerPartitionSpec;
      return new CompleteBlocks(
          new RemoteFetch(
              reducers.dependency(), range, isSkewSplit, task, new RowCounter(task, metrics)));
    }
    return reader.blocks(
        new ShuffleFetch(reducers.dependency(), path, range, inOrder, task, metrics));
  }
}
