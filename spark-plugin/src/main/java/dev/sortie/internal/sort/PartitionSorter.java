package dev.sortie.internal.sort;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.executor.TaskScope;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.RowSourceIterator;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Sorts each partition of an RDD. A task gets its own copy of this, which it shares with its copy
 * of the plan, and that is how a join can end a sort that it needs no more rows from.
 */
public final class PartitionSorter implements Serializable {
  private static final long serialVersionUID = 1L;

  private final SortSpec spec;
  private transient @Nullable Runnable endCurrent;

  public PartitionSorter(SortSpec spec) {
    this.spec = spec;
  }

  public RDD<InternalRow> of(OperatorInput input) {
    return input.mapPartitions(InternalRow.class, this::of);
  }

  /** Sorts what is left of the calling task's input. */
  public Iterator<InternalRow> of(int partition, InputCursor input) {
    return rows(spec, partition, new SortTaskInput.Items(input));
  }

  /** Sorts an exchange's blocks, given the order of its ranges, if it has any. */
  public RDD<InternalRow> ofBlocks(RDD<TaggedBlock> blocks, Optional<RowLayout> ranges) {
    RowLayout known = ranges.orElse(null);
    return Scala.mapPartitions(
        blocks, InternalRow.class, (index, some) -> of(index, some, Optional.ofNullable(known)));
  }

  /** The same, for the calling task's blocks. */
  public Iterator<InternalRow> of(
      int partition, Iterator<TaggedBlock> blocks, Optional<RowLayout> ranges) {
    boolean inRanges = !spec.isTopK() && ranges.filter(spec.layout()::refines).isPresent();
    SortSpec forBlocks = inRanges ? spec.withLayout(spec.layout().withPlainEagerKeys()) : spec;
    return rows(forBlocks, partition, new SortTaskInput.Blocks(blocks, inRanges));
  }

  private Iterator<InternalRow> rows(SortSpec sort, int partition, SortTaskInput input) {
    // The first row may be asked for on a thread that knows no task.
    TaskContext task = TaskContext.get();
    return new RowSourceIterator(
        sort.layout().fields(),
        () -> {
          SortTask started =
              new SortTask(new TaskScope(task, sort.setup()), sort.forTask(), partition, input);
          endCurrent = started::end;
          return started;
        });
  }

  /** Frees the sort that the calling task is reading, if there is one. */
  public void endEarly() {
    if (endCurrent != null) {
      endCurrent.run();
      endCurrent = null;
    }
  }
}
