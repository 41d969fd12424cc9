package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static dev.sortie.it.fixtures.oracle.Oracle.WINDOW;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.Sortie;
import dev.sortie.command.internal.verify.Plans;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which windows Sortie takes, and when their errors come. Other tests draw their values. */
class WindowTest extends OnEachBackend {
  private static final String ROWS =
      "(SELECT id, id % 3 g, id DIV 6 k, id / 7 x FROM range(0, 60, 1, 2))";

  @Test
  @Execution(CONCURRENT)
  void aChainOfWindowsOverOneOrderHasOneSort() {
    Answer sessions =
        oracle.assertSame(
            """
            SELECT *, sum(int(gap > 0)) OVER (PARTITION BY g ORDER BY k, id) session
            FROM (SELECT *, k - lag(k) OVER (PARTITION BY g ORDER BY k, id) gap FROM %s)
            """
                .formatted(ROWS));
    assertEquals(2, sessions.nodes(WINDOW).size());
    assertEquals(1, sessions.nodes(SORT).size());
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource(
      delimiter = ';',
      value = {
        "stddev(x) OVER w; Sortie has no stddev over a window",
        "sum(x) OVER w, collect_list(x) OVER w; Sortie has no collect_list over a window",
        "lag(x, 2000000000) OVER w, stddev(x) OVER w; an offset is not a number of rows up to 1073741824"
      })
  void anyOtherFunctionIsSparksOverSortiesSortWithAReason(String columns, String reason) {
    set("spark.sortie.onFallback", "fail");
    String sql =
        "SELECT %s FROM %s WINDOW w AS (PARTITION BY g ORDER BY id)".formatted(columns, ROWS);
    assertEquals(List.of(), oracle.assertSame(sql, SORT, "Window").nodes(WINDOW));
    assertEquals(
        "Window over g ASC NULLS FIRST, id ASC NULLS FIRST: left to Spark, because " + reason,
        firstLine(sql));
  }

  @Test
  @Execution(CONCURRENT)
  void hasASwitch() {
    String sql = "SELECT max(x) OVER (PARTITION BY g) FROM " + ROWS;
    assertEquals("Window over g ASC NULLS FIRST: taken by Sortie", firstLine(sql));
    set("spark.sortie.window", false);
    oracle.assertSame(sql, SORT, "Window");
    assertTrue(firstLine(sql).endsWith("because spark.sortie.window is false"));
  }

  private String firstLine(String sql) {
    return Sortie.explain(spark.sql(sql)).lines().findFirst().orElseThrow();
  }

  /** The sum overflows at the eleventh row. */
  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource({
    "UNBOUNDED PRECEDING AND CURRENT ROW, 10",
    "3 PRECEDING AND 2 FOLLOWING, 8",
    "UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING, 0"
  })
  void aLimitHidesTheOverflowsThatItHidesInSpark(String frame, int goodRows) {
    assertFailsAfter(
        goodRows,
        "ARITHMETIC_OVERFLOW",
        """
        SELECT sum(if(id = 10, 9223372036854775807, 1)) OVER (ORDER BY -id DESC ROWS BETWEEN %s)
        FROM range(0, 20, 1, 1)
        """
            .formatted(frame));
  }

  /** Spark's second window reads the second group to its end, where the division fails. */
  @Test
  @Execution(CONCURRENT)
  void aLimitHidesNoErrorInAGroupThatItReaches() {
    set("spark.sql.shuffle.partitions", 1);
    assertFailsAfter(
        10,
        "DIVIDE_BY_ZERO",
        """
        SELECT sum(1 / (before - 17)) OVER (PARTITION BY g ORDER BY id)
        FROM (SELECT *, lag(id) OVER (PARTITION BY g ORDER BY id) before
              FROM (SELECT id, id DIV 10 g FROM range(0, 20, 1, 1)))
        """);
  }

  /** The aggregate that feeds the window does the division. */
  @Test
  @Execution(CONCURRENT)
  void aLimitHidesNoErrorOfAnAggregateInAGroupThatItReaches() {
    set("spark.sql.shuffle.partitions", 1);
    assertFailsAfter(
        10,
        "DIVIDE_BY_ZERO",
        """
        SELECT g, k, x, sum(x) OVER (PARTITION BY g ORDER BY k)
        FROM (SELECT g, k, 1 / (int(max_by(s, id)) - 17) x
              FROM (SELECT id, id DIV 10 g, id % 10 k, string(id) s FROM range(0, 20, 1, 1))
              GROUP BY g, k)
        """);
  }

  /** Spark's group limit reads three rows of the window under it, which has read all twenty. */
  @Test
  @Execution(CONCURRENT)
  void aFilterOnARankHidesNoErrorInAGroupThatItReaches() {
    String sql =
        """
        SELECT * FROM (
          SELECT *, rank() OVER (ORDER BY k) place
          FROM (SELECT *, sum(1 / (before - %d)) OVER (ORDER BY k, id)
                FROM (SELECT *, lag(id) OVER (ORDER BY k, id) before
                      FROM (SELECT id, id DIV 2 k FROM range(0, 20, 1, 1)))))
        WHERE place <= 2
        """;
    oracle.assertSame(sql.formatted(20), WINDOW);
    assertBothFail("DIVIDE_BY_ZERO", () -> spark.sql(sql.formatted(17)));
  }

  private void assertFailsAfter(int goodRows, String condition, String sql) {
    if (goodRows > 0) {
      oracle.assertSame(sql + " LIMIT " + goodRows, WINDOW);
    }
    assertBothFail(condition, () -> spark.sql(sql).limit(goodRows + 1));
  }

  private void assertBothFail(String condition, Supplier<Dataset<?>> query) {
    Supplier<Exception> failure = () -> assertThrows(Exception.class, query.get()::collectAsList);
    for (Exception error : List.of(oracle.stock(failure), failure.get())) {
      assertTrue(Oracle.conditions(error).contains(condition), error::toString);
    }
  }

  /** The null bits grow by a word. A projection is the oracle for the rows' bytes. */
  @Test
  @Execution(CONCURRENT)
  void rowsHaveSparksBytes() {
    String sql =
        """
        SELECT *, lag(s) OVER w, sum(d) OVER w, lead(d) OVER w, max(array(s)) OVER w, rank() OVER w
        FROM (SELECT id, if(id %% 3 = 0, NULL, repeat('x', id)) s,
                     CAST(nullif(id, 0) * -1e17 AS decimal(25, 2)) d, %s
              FROM range(0, 20, 1, 1))
        WINDOW w AS (PARTITION BY id %% 2 ORDER BY id)
        """
            .formatted(
                IntStream.range(0, 57)
                    .mapToObj(i -> "nullif(id, %d) c%<d".formatted(i))
                    .collect(Collectors.joining(", ")));
    set("spark.sql.adaptive.enabled", false);
    Function<String, List<InternalRow>> rowsOf =
        name ->
            List.of(
                Plans.nodes(spark.sql(sql).queryExecution().executedPlan()).stream()
                    .filter(node -> node.nodeName().equals(name))
                    .findFirst()
                    .orElseThrow()
                    .executeCollect());
    assertEquals(oracle.stock(() -> rowsOf.apply("Window")), rowsOf.apply(WINDOW));
  }
}
