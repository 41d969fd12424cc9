package dev.sortie.internal.operators;

import dev.sortie.internal.executor.ShownMetrics;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.window.WindowSpec;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.collection.immutable.Map;

/** Computes a window's functions as its sorted rows stream by. */
public final class SortieWindowExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private final WindowExec stock;

  /** As in {@link WindowSpec}. */
  private final boolean readsWholeGroups;

  private final Lazy<Map<String, SQLMetric>> metrics = new Lazy<>();

  public SortieWindowExec(WindowExec stock, boolean readsWholeGroups) {
    this.stock = stock;
    this.readsWholeGroups = readsWholeGroups;
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieWindowExec((WindowExec) other, readsWholeGroups);
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return metrics.get(() -> ShownMetrics.forStore(sparkContext()));
  }

  @Override
  public RDD<InternalRow> doExecute() {
    WindowSpec spec = WindowSpec.of(stock, readsWholeGroups, setup());
    return eagerly(
        Scala.mapPartitions(
            child().execute(), InternalRow.class, (index, rows) -> spec.over(rows, null)));
  }
}
