package dev.sortie.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.command.internal.Plans;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.HiveResult;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Runs a statement whose answer was recorded, as {@code spark-sql} prints it. */
record RecordedQuery(Oracle oracle, String sql) {
  /** The printed rows. Fails unless Sortie did whatever sorting stock Spark would do. */
  List<String> printedRows() {
    QueryExecution execution = oracle.spark().sql(sql).queryExecution();
    List<String> rows =
        SQLExecution.withNewExecutionId(
            execution,
            Option.empty(),
            () ->
                CollectionConverters.asJava(HiveResult.hiveResultString(execution.executedPlan())));
    oracle.assertNoOtherSorter(execution.executedPlan());
    if (Oracle.sorts(execution.executedPlan()).isEmpty()
        && execution.analyzed().equals(execution.commandExecuted())) {
      Answer stock = oracle.stock(() -> Answer.collect(query()));
      assertEquals(List.of(), Plans.stockSorts(stock.plan()), () -> "no Sortie sort in " + sql);
    }
    return rows;
  }

  void assertFailsWith(String condition) {
    Exception error = assertThrows(Exception.class, () -> query().collectAsList(), sql);
    assertTrue(
        Oracle.conditions(error).contains(condition),
        () -> sql + " should fail with " + condition + ", not " + error);
  }

  private Dataset<Row> query() {
    return oracle.spark().sql(sql);
  }
}
