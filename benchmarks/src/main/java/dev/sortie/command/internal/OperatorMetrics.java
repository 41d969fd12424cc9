package dev.sortie.command.internal;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** The SQL metrics of one operator, summed over its tasks: times in ms, and sizes in bytes. */
record OperatorMetrics(String operator, Map<String, Long> metrics) {
  static List<OperatorMetrics> ofSortsAndExchanges(SparkPlan plan) {
    return Plans.nodes(plan).stream()
        .filter(
            node ->
                node.nodeName().startsWith("Sortie")
                    || node instanceof SortExec
                    || node instanceof ShuffleExchangeExec)
        .map(OperatorMetrics::of)
        .toList();
  }

  private static OperatorMetrics of(SparkPlan node) {
    Map<String, Long> values = new TreeMap<>();
    Plans.metrics(node)
        .forEach(
            (key, metric) -> {
              long value =
                  metric.metricType().equals("nsTiming")
                      ? metric.value() / 1_000_000
                      : metric.value();
              if (value > 0) {
                values.put(key, value);
              }
            });
    return new OperatorMetrics(node.nodeName(), values);
  }
}
