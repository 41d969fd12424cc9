package dev.sortie.internal.task;

import dev.sortie.internal.Scala;
import dev.sortie.internal.rows.BatchRows;
import java.io.Serializable;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Sorts each partition of an RDD. A task gets its own copy of this, which it shares with its copy
 * of the plan, and that is how a join can end a sort that it needs no more rows from.
 */
public final class SortedPartitions implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SortSpec spec;
  private transient @Nullable SortTask current;

  public SortedPartitions(SortSpec spec) {
    this.spec = spec;
  }

  /** The input holds rows or columnar batches. */
  public RDD<InternalRow> of(RDD<?> input) {
    return sort(input, false);
  }

  public RDD<InternalRow> ofBlocks(RDD<byte[]> blocks) {
    return sort(blocks, true);
  }

  private <T> RDD<InternalRow> sort(RDD<T> input, boolean isBlocks) {
    return Scala.mapPartitions(
        input, InternalRow.class, (index, items) -> rows(index, items, isBlocks));
  }

  private Iterator<InternalRow> rows(int partition, Iterator<?> input, boolean isBlocks) {
    // The first row may be asked for on a thread that knows no task.
    TaskContext task = TaskContext.get();
    if (!spec.layout().keysMayFail()) {
      return new BatchRows(
          spec.layout().payloadTypes(), () -> start(task, partition, input, isBlocks));
    }
    // Whether a key has failed is known only after the sort, which must still wait for a reader.
    return Scala.deferred(() -> checkedRows(start(task, partition, input, isBlocks)));
  }

  private Iterator<InternalRow> checkedRows(SortTask task) {
    Iterator<InternalRow> rows = new BatchRows(spec.layout().payloadTypes(), () -> task);
    Exception failure = task.heldBackFailure();
    return failure == null ? rows : new TieCheck(rows, spec.layout().sparkOrdering(), failure);
  }

  private SortTask start(TaskContext task, int partition, Iterator<?> input, boolean isBlocks) {
    current = new SortTask(task, spec, partition, input, isBlocks);
    return current;
  }

  /** Frees the sort that the calling task is reading, if there is one. */
  public void endEarly() {
    if (current != null) {
      current.end();
      current = null;
    }
  }
}
