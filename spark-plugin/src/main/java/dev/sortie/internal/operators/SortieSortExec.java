package dev.sortie.internal.operators;

import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Sorts each partition. */
public final class SortieSortExec extends PartitionSortExec {
  private static final long serialVersionUID = 1L;

  private final SortExec stock;

  public SortieSortExec(SortExec stock) {
    this.stock = stock;
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieSortExec((SortExec) other);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RowLayout layout = RowLayout.ofSort(Scala.list(output()), Scala.list(stock.sortOrder()));
    RDD<InternalRow> sorted = sortChild(new PartitionSorter(SortSpec.ofAllRows(layout, setup())));
    return Inputs.hasCodegen(child(), Scala.list(stock.sortOrder())) ? sorted : eagerly(sorted);
  }
}
