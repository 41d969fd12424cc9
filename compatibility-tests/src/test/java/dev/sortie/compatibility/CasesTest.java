package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.HiveResult$;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The recorded cases of the integration tests, as far as this Spark can parse them. */
@Tag("every-spark")
class CasesTest {
  private static final Path CASES = Path.of("../integration-tests/src/test/resources/cases");
  private static final Pattern SINCE = Pattern.compile("-- Since Spark (\\S+)");

  private final SparkSession spark = LocalSpark.underStrictKryo();

  static List<Arguments> cases() throws IOException {
    List<Arguments> cases = new ArrayList<>();
    try (var files = Files.newDirectoryStream(CASES, "*.sql")) {
      for (Path file : files) {
        for (String text : Files.readString(file).split("\n\n", -1)) {
          cases.add(Arguments.of(text, true));
          cases.add(Arguments.of(text, false));
        }
      }
    }
    return cases;
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesTheRecordedAnswer(String text, boolean adaptive) {
    Matcher since = SINCE.matcher(text);
    assumeTrue(!since.find() || LocalSpark.isAtLeast(spark, since.group(1)));
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    spark.conf().set("spark.sortie.maxRunRows", adaptive ? 500 : 2);
    for (String statement : text.replaceAll("(?m)^--.*\n", "").strip().split("\n(?![>!])", -1)) {
      List<String> lines = statement.lines().toList();
      check(lines.get(0), lines.subList(1, lines.size()));
    }
  }

  private void check(String sql, List<String> answer) {
    Dataset<Row> query = spark.sql(sql);
    if (!sql.startsWith("SELECT")) {
      return;
    }
    if (!answer.isEmpty() && answer.get(0).startsWith("! ")) {
      String message = assertThrows(Exception.class, query::collectAsList).getMessage();
      assertTrue(message.contains(answer.get(0).substring(2)), message);
      return;
    }
    List<String> rows =
        Operators.sequence(
            HiveResult$.MODULE$, "hiveResultString", query.queryExecution().executedPlan());
    assertEquals(answer, rows.stream().map(row -> "> " + row).toList(), sql);
    List<String> operators = Operators.of(query);
    assertFalse(operators.stream().anyMatch(Operators.STOCK_SORTS::contains), sql);
    if (operators.stream().noneMatch(name -> name.startsWith("Sortie"))) {
      spark.conf().set("spark.sortie.enabled", false);
      Dataset<Row> stock = spark.sql(sql);
      stock.collectAsList();
      assertEquals(Operators.of(stock), operators, sql);
      spark.conf().unset("spark.sortie.enabled");
    }
  }
}
