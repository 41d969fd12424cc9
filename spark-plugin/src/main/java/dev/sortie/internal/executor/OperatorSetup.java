package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.immutable.Map;

/** What the driver gives an operator's tasks: the query's settings, and metrics to fill. */
public record OperatorSetup(BackendChoice backend, int maxRunRows, Map<String, SQLMetric> metrics)
    implements Serializable {
  private static final String KEPT_ROWS = "keptRows";
  private static final String KEPT_BYTES = "keptBytes";

  public static OperatorSetup of(SQLConf conf, Map<String, SQLMetric> metrics) {
    long maxRunRows = Setting.MAX_RUN_ROWS.in(conf).orElse(Long.MAX_VALUE);
    return new OperatorSetup(
        Setting.BACKEND.valueIn(conf), (int) Math.min(Integer.MAX_VALUE, maxRunRows), metrics);
  }

  /** Adds Sortie's metrics to an operator's others. */
  public static Map<String, SQLMetric> withMetrics(
      SparkContext context, Map<String, SQLMetric> others) {
    return ShownMetrics.add(context, ShownMetrics.OF_OPERATOR, others);
  }

  /** Adds the metrics of an input that the operator may keep. */
  public static Map<String, SQLMetric> withKeptInputMetrics(
      SparkContext context, Map<String, SQLMetric> others) {
    return Scala.updated(
        Scala.updated(others, KEPT_ROWS, SQLMetrics.createMetric(context, "kept input rows")),
        KEPT_BYTES,
        SQLMetrics.createSizeMetric(context, "kept input bytes written", -1));
  }

  /** For the shuffle that keeps this operator's input, whose rows and bytes count apart. */
  public OperatorSetup forKeptInput(SparkContext context) {
    Map<String, SQLMetric> others =
        Scala.union(
            SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(context),
            SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context));
    others = Scala.updated(others, "shuffleRecordsWritten", metric(KEPT_ROWS));
    others = Scala.updated(others, "shuffleBytesWritten", metric(KEPT_BYTES));
    for (Metric<?> metric : ShownMetrics.OF_OPERATOR) {
      others = Scala.updated(others, metric.key(), metric(metric.key()));
    }
    return new OperatorSetup(backend, maxRunRows, others);
  }

  public SQLMetric metric(String key) {
    return metrics.apply(key);
  }
}
