package dev.sortie.it.memory;

import static dev.sortie.it.fixtures.oracle.Oracle.WINDOW;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.TightMemory;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Windows over one group that is larger than all execution memory. */
class LargeGroupTest extends TightMemory {
  @BeforeEach
  void makeGroup() {
    large(1)
        .selectExpr("*", "if(id % 1000 = 999, s, NULL) rare", "id / 3 x")
        .createOrReplaceTempView("t");
  }

  private static String over(String frame, String... functions) {
    return "SELECT id, s, %s FROM t WINDOW w AS (ORDER BY id DIV 2, s %s)"
        .formatted(
            Stream.of(functions).map(call -> call + " OVER w").collect(Collectors.joining(", ")),
            frame);
  }

  private Answer assertSame(String sql) {
    return oracle.assertSameAnswer(() -> Answer.fingerprint(spark.sql(sql)), WINDOW);
  }

  @Test
  void aRunningFrameHoldsNothing() {
    Answer answer =
        assertSame(
            over("", "sum(x)", "max(s)", "last(rare, true)", "lag(rare) IGNORE NULLS", "rank()"));
    assertEquals(0, answer.metric(WINDOW, "spillSize"));
    assertTrue(answer.metric(WINDOW, "peakHeapBytes") <= 0);
  }

  @Test
  void whatLooksFarAheadOrBehindSpills() {
    Answer answer =
        assertSame(over("", "cume_dist()", "lag(s, 400000)", "lead(rare, 300) IGNORE NULLS"));
    assertTrue(answer.metric(WINDOW, "spillSize") > 0);
  }

  @Test
  void aFrameOfTheWholeGroupSpills() {
    String frame = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING";
    Answer answer = assertSame(over(frame, "avg(x)", "last(s)", "nth_value(rare, 9) IGNORE NULLS"));
    assertTrue(answer.metric(WINDOW, "spillSize") > 0);
  }

  /** Spark would take hours, so it computes the same values from the other end. */
  @Test
  void aShrinkingFrameSpills() {
    String calls =
        "SELECT id, %s(rare, true) OVER w, count(rare) OVER w, sum(k) OVER w, min(id) OVER w, max(s) OVER w FROM t WINDOW w AS (ORDER BY id %s)";
    String backwards = calls.formatted("last", "DESC ROWS UNBOUNDED PRECEDING") + " SORT BY id";
    String shrinking =
        calls.formatted("first", "* -1 DESC ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING");
    Answer answer = Answer.fingerprint(spark.sql(shrinking));
    Oracle.assertSameRows(oracle.stock(() -> Answer.fingerprint(spark.sql(backwards))), answer);
    assertTrue(answer.metric(WINDOW, "spillSize") > 0);
  }

  /** Peers share a frame, so Spark computes only twenty. The largest value comes in the middle. */
  @Test
  void aSlidingFrameOfManyPagesHasSparksBits() {
    Answer answer =
        assertSame(
            """
            SELECT id, s, sum(x) OVER w, max(if(id = 250000, 1, -id)) OVER w, min(s) OVER w
            FROM (SELECT *, id DIV 25000 run FROM t SORT BY run, -id)
            WINDOW w AS (ORDER BY run RANGE BETWEEN 2 PRECEDING AND 1 FOLLOWING)
            """);
    assertTrue(answer.metric(WINDOW, "peakHeapBytes") > 0);
  }
}
