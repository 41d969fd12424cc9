package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Map;

/** What the driver gives an operator's tasks: the query's settings, and metrics to fill. */
public record OperatorSetup(BackendChoice backend, int maxRunRows, Map<String, SQLMetric> metrics)
    implements Serializable {

  public static OperatorSetup of(SQLConf conf, Map<String, SQLMetric> metrics) {
    long maxRunRows = Setting.MAX_RUN_ROWS.in(conf).orElse(Long.MAX_VALUE);
    return new OperatorSetup(
        Setting.BACKEND.valueIn(conf), (int) Math.min(Integer.MAX_VALUE, maxRunRows), metrics);
  }

  /** Adds Sortie's metrics to an operator's others. */
  public static Map<String, SQLMetric> withMetrics(
      SparkContext context, Map<String, SQLMetric> others) {
    for (Metric metric : Metric.values()) {
      others = Scala.updated(others, metric.key, metric.create(context));
    }
    return others;
  }

  /** For a second shuffle of this operator's, whose rows and bytes are not to count as its own. */
  public OperatorSetup forAnotherShuffle(SparkContext context) {
    Map<String, SQLMetric> others =
        Scala.union(
            SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(context),
            SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context));
    for (Metric metric : Metric.values()) {
      others = Scala.updated(others, metric.key, metric(metric.key));
    }
    return new OperatorSetup(backend, maxRunRows, others);
  }

  public SQLMetric metric(String key) {
    return metrics.apply(key);
  }
}
