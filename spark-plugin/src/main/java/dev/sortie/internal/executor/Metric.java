package dev.sortie.internal.executor;

import java.util.function.ToLongFunction;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;

/**
 * One figure in Spark's SQL tab.
 *
 * @param <S> the statistics that it is read from
 */
record Metric<S>(String key, String label, Unit unit, ToLongFunction<S> reader) {
  enum Unit {
    COUNT,
    TIME,
    SIZE,

    /** A size that does not add up when a task runs an operator over many partitions. */
    PEAK
  }

  SQLMetric create(SparkContext context) {
    return switch (unit) {
      case COUNT -> SQLMetrics.createMetric(context, label);
      case TIME -> SQLMetrics.createNanoTimingMetric(context, label, -1);
      case SIZE, PEAK -> SQLMetrics.createSizeMetric(context, label, -1);
    };
  }

  void record(S statistics, SQLMetric shown) {
    long value = reader.applyAsLong(statistics);
    if (unit == Unit.PEAK) {
      shown.set(Math.max(value, shown.value()));
    } else {
      shown.add(value);
    }
  }
}
