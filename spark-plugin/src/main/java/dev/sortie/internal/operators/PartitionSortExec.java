package dev.sortie.internal.operators;

import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.sort.PartitionSorter;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/** An operator that sorts each partition of its child, and frees the sort when Spark asks. */
public abstract class PartitionSortExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private @Nullable PartitionSorter sort;

  RDD<InternalRow> sortChild(PartitionSorter by) {
    return Inputs.sorted(child(), Scala.list(stock().expressions()), endable(by));
  }

  PartitionSorter endable(PartitionSorter started) {
    sort = started;
    return started;
  }

  /** A merge join calls this, in a task, once it needs no more rows. */
  @Override
  public void cleanupResources() {
    if (sort != null) {
      sort.endEarly();
    }
    super.cleanupResources();
  }
}
