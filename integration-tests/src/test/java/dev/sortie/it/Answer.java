package dev.sortie.it;

import dev.sortie.command.internal.Plans;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Option;

/** A query's rows, as text that shows every bit, and the plan that gave them. */
record Answer(List<String> rows, SparkPlan plan) {
  static Answer collect(Dataset<?> query) {
    QueryExecution execution = query.queryExecution();
    List<String> rows =
        SQLExecution.withNewExecutionId(
            execution,
            Option.empty(),
            () ->
                Stream.of(execution.executedPlan().executeCollect())
                    .map(row -> ExactText.of(row, query.schema()))
                    .toList());
    return new Answer(rows, execution.executedPlan());
  }

  /** For a result too large to collect: one line that depends on every row and on their order. */
  static Answer fingerprint(Dataset<?> query) {
    return new Answer(
        List.of(Fingerprint.of(query).toString()), query.queryExecution().executedPlan());
  }

  List<SparkPlan> nodes(String name) {
    return Plans.nodes(plan).stream().filter(node -> node.nodeName().equals(name)).toList();
  }

  long metric(String operator, String key) {
    return Plans.total(nodes(operator), key);
  }
}
