package dev.sortie.it.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.command.internal.data.Tpch;
import dev.sortie.it.fixtures.data.SparkTestsJar;
import dev.sortie.it.fixtures.data.Tpcds;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.EmbeddedSpark;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TPC-H and TPC-DS leave no sort to Spark, and give its answers. */
class TpcTest extends OnEachBackend {
  private static final double TPCH_SCALE = 0.02;
  private static final double TPCDS_SCALE = 0.1;
  private static final Path TABLES = EmbeddedSpark.temporaryFolder();

  /** They sum floats in an order that Spark does not fix, so these are compared to ten digits. */
  private static final Set<String> WITH_FLOAT_SUMS =
      Set.of("tpcds/q17", "tpcds/q39a", "tpcds/q39b");

  private static final Pattern FLOAT = Pattern.compile("\\d+\\.\\d{10,}");

  static List<String> allQueries() throws IOException {
    List<String> queries = SparkTestsJar.list("/", "tpc(h|ds)/q.*\\.sql");
    assertEquals(22 + 103, queries.size());
    return queries.stream().map(file -> file.replace(".sql", "")).toList();
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(strings = {"tpch/q3", "tpch/q13", "tpch/q16", "tpch/q21"})
  void someQueries(String name, TestReporter reporter) throws IOException {
    everyQuery(name, reporter);
  }

  @Tag("slow")
  @ParameterizedTest
  @Execution(CONCURRENT)
  @MethodSource("allQueries")
  void everyQuery(String name, TestReporter reporter) throws IOException {
    // The tables are small. With this threshold, joins are planned as they would be on large ones.
    set("spark.sql.autoBroadcastJoinThreshold", "32k");
    // At this scale, query 90 divides by a count of no rows.
    set("spark.sql.ansi.enabled", !name.equals("tpcds/q90"));
    String sql = SparkTestsJar.read(name + ".sql");
    if (name.startsWith("tpch")) {
      List<String> tables = TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
      createViews("tpch", tables, sql, table -> Tpch.table(spark, table, TPCH_SCALE, 2));
    } else {
      createViews(
          "tpcds", Tpcds.tableNames(), sql, table -> Tpcds.table(spark, table, TPCDS_SCALE));
    }
    Dataset<Row> query = spark.sql(sql);
    Answer expected = oracle.stock(() -> answer(name, spark.sql(sql)));
    Answer answer = answer(name, query);
    Oracle.assertSameRows(expected, answer);
    oracle.assertNoOtherSorter(answer.plan());
    // An adaptive plan depends on which stage ends first, so operators are counted in static plans.
    Answer stock = new Answer(List.of(), oracle.stock(() -> staticPlan(query)));
    Answer ours = new Answer(List.of(), staticPlan(query));
    oracle.assertPlan(stock.plan(), ours.plan());
    assertEquals(List.of(), ours.nodes("Window"));
    assertEquals(stock.nodes("Window").isEmpty(), ours.nodes(Oracle.WINDOW).isEmpty());
    reporter.publishEntry(
        name, answer.rows().size() + " rows, " + Oracle.sorts(answer.plan()).size() + " sorts");
  }

  private static Answer answer(String name, Dataset<Row> query) {
    Answer exact = Answer.collect(query);
    return WITH_FLOAT_SUMS.contains(name) ? rounded(exact) : exact;
  }

  private static SparkPlan staticPlan(Dataset<Row> query) {
    QueryExecution execution = query.queryExecution();
    return QueryExecution.prepareExecutedPlan(execution.sparkSession(), execution.optimizedPlan());
  }

  private void createViews(
      String suite, List<String> tables, String sql, Function<String, Dataset<Row>> generator) {
    for (String table : tables) {
      if (Pattern.compile("\\b" + table + "\\b").matcher(sql).find()) {
        Path path = TABLES.resolve(suite).resolve(table);
        synchronized (TABLES) {
          if (!Files.exists(path)) {
            generator.apply(table).write().parquet(path.toString());
          }
        }
        spark.read().parquet(path.toString()).createOrReplaceTempView(table);
      }
    }
  }

  private static Answer rounded(Answer answer) {
    MathContext digits = new MathContext(10);
    return new Answer(
        answer.rows().stream()
            .map(FLOAT::matcher)
            .map(row -> row.replaceAll(each -> new BigDecimal(each.group(), digits).toString()))
            .toList(),
        answer.plan());
  }
}
