package dev.sortie.internal.transport;

import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import scala.collection.immutable.Map;

/** Leaves out the records that a shuffle's reader counts, which may be blocks. */
final class RowCounter extends SQLShuffleReadMetricsReporter {
  RowCounter(TaskContext task, Map<String, SQLMetric> shown) {
    super(task.taskMetrics().createTempShuffleReadMetrics(), shown);
  }

  @Override
  public void incRecordsRead(long records) {}

  void countRows(long rows) {
    super.incRecordsRead(rows);
  }
}
