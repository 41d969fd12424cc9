package dev.sortie.it;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.command.internal.Tpch;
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
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestReporter;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** TPC-H and TPC-DS leave no sort to Spark, and give its answers. */
class TpcTest extends OnEachBackend {
  private static final double TPCH_SCALE = 0.02;
  private static final double TPCDS_SCALE = 0.3;
  private static final Path TABLES = EmbeddedSpark.temporaryFolder();

  /** Their last ORDER BY leaves ties, so every output column is added to it, on both sides. */
  private static final Set<String> WITH_TIES = Set.of();

  /** They sum floats in an order that Spark does not fix, so these are compared to ten digits. */
  private static final Set<String> WITH_FLOAT_SUMS = Set.of();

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
    String text = SparkTestsJar.read(name + ".sql");
    if (name.startsWith("tpch")) {
      List<String> tables = TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
      createViews("tpch", tables, text, table -> Tpch.table(spark, table, TPCH_SCALE, 2));
    } else {
      createViews(
          "tpcds", Tpcds.tableNames(), text, table -> Tpcds.table(spark, table, TPCDS_SCALE));
    }
    String sql = WITH_TIES.contains(name) ? breakTies(text) : text;
    Answer answer =
        oracle.assertSameAnswer(
            () -> {
              Answer exact = Answer.collect(spark.sql(sql));
              return WITH_FLOAT_SUMS.contains(name) ? rounded(exact) : exact;
            });
    reporter.publishEntry(
        name, answer.rows().size() + " rows, " + Oracle.sorts(answer.plan()).size() + " sorts");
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

  private String breakTies(String sql) {
    String ordinals =
        IntStream.rangeClosed(1, spark.sql(sql).columns().length)
            .mapToObj(ordinal -> ", " + ordinal)
            .collect(joining());
    return sql.replaceFirst("(?i)(\\s+LIMIT\\s+\\d+)?\\s*$", ordinals + "$1");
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
