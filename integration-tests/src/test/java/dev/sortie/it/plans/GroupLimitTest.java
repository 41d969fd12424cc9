package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.GROUP_LIMIT;
import static dev.sortie.it.fixtures.oracle.Oracle.WINDOW;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.Sortie;
import dev.sortie.it.fixtures.data.MemoryTable;
import dev.sortie.it.fixtures.data.RandomData;
import dev.sortie.it.fixtures.data.Types;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A filter on a rank, which keeps the first rows of each group. */
class GroupLimitTest extends OnEachBackend {
  private static final List<String> RANKINGS = List.of("row_number", "rank", "dense_rank");

  @TempDir Path folder;

  /** Rows then come in the order of their groups. */
  @BeforeEach
  void shuffleToOnePartition() {
    set("spark.sql.shuffle.partitions", 1);
  }

  private static String top(int limit, String ranking, String window, String from) {
    return "SELECT * FROM (SELECT *, %s() OVER (%s) r FROM %s) WHERE r <= %d"
        .formatted(ranking, window, from, limit);
  }

  /** Of the limit before the shuffle. */
  private static long partial(Answer answer, String metric) {
    assertEquals(2, answer.nodes(GROUP_LIMIT).size(), answer.plan()::toString);
    return answer.nodes(GROUP_LIMIT).get(1).longMetric(metric).value();
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(strings = {"row_number", "rank", "dense_rank"})
  void keepsSparksRowsWithTiesInInputOrder(String ranking) {
    set("spark.sql.parquet.columnarReaderBatchSize", 100);
    set("spark.sql.adaptive.enabled", ranking.equals("rank"));
    String path = folder.resolve("t").toString();
    spark
        .sql(
            "SELECT id, nullif(hash(id) % 9, 0) g, nullif(hash(id, 1) % 30, 1) v, md5(string(id)) m,"
                + " 'few ' || id % 3 few, array(id) a FROM range(0, 3000, 1, 2)")
        .write()
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("t");
    oracle.assertSame(top(1, ranking, "PARTITION BY g ORDER BY v", "t"), GROUP_LIMIT);
    oracle.assertSame(
        top(
            7,
            ranking,
            "PARTITION BY few, g ORDER BY v DESC, m",
            "(SELECT * FROM t WHERE id % 5 > 0)"),
        GROUP_LIMIT);
    oracle.assertSame(
        top(3, ranking, "PARTITION BY v ORDER BY few DESC NULLS FIRST", "t"), GROUP_LIMIT);
    if (!ranking.equals("row_number")) {
      oracle.assertSame(top(4, ranking, "ORDER BY v NULLS LAST", "t"), GROUP_LIMIT);
    }
  }

  @Test
  @Tag("slow")
  void takesEveryTypeAsAGroupAndAsARank() {
    set("spark.sql.codegen.wholeStage", false);
    Random random = new Random(1);
    RandomData data = new RandomData(random);
    int taken = 0;
    for (DataType type : Types.ORDERABLE) {
      StructType schema = new StructType().add("k", type).add("i", "int").add("b", "boolean");
      MemoryTable.of(
              spark, schema, Stream.generate(() -> data.rows(schema, 90)).limit(2).toList(), 32)
          .createOrReplaceTempView("t");
      String window =
          type.sql().contains("COLLATE") || random.nextInt(3) > 0
              ? "PARTITION BY b ORDER BY k " + (random.nextBoolean() ? "DESC" : "NULLS LAST")
              : "PARTITION BY k ORDER BY i";
      Answer answer =
          oracle.assertSame(
              top(1 + random.nextInt(9), RANKINGS.get(random.nextInt(3)), window, "t"));
      taken += answer.nodes(GROUP_LIMIT).isEmpty() ? 0 : 1;
    }
    assertTrue(taken >= 20, "only " + taken + " types were taken");
  }

  @Test
  void aSingleGroupIsLimitedExactly() {
    Answer answer = oracle.assertSame(top(3, "rank", "ORDER BY -id", "range(0, 200, 1, 2)"));
    assertEquals(2 * 3, partial(answer, "numOutputRows"));
  }

  @Test
  void theWindowTakesItsRanksFromTheLimit() {
    String rows = "(SELECT id, id % 3 g, id % 11 v FROM range(0, 200, 1, 2))";
    String sql = top(30, "rank", "PARTITION BY g ORDER BY v", rows);
    oracle.assertSame(sql, WINDOW);
    oracle.assertSame("SELECT r + id FROM (" + sql + ")", WINDOW);
    oracle.assertSame(
        sql.replace("*, rank", "*, row_number() OVER (PARTITION BY g ORDER BY v), rank"), WINDOW);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource(
      delimiter = '|',
      value = {
        "id, g, v | r = 1 | false",
        "id, g, v | r <= 3 | false",
        "id, g, v | r < 3 | false",
        "id, g, v | r = 2 | true",
        "id, g, v | r <= 3 AND id % 2 = r % 2 | true",
        "g, id, v | r = 1 | true",
        "ID, g, v | r = 1 | true"
      })
  void aRankIsMadeOnlyIfItIsRead(String columns, String condition, boolean isMade) {
    String ranked =
        "SELECT *, dense_rank() OVER (PARTITION BY g ORDER BY v) r"
            + " FROM (SELECT id, id % 3 g, id % 11 v FROM range(0, 200, 1, 2))";
    Answer answer =
        oracle.assertSame(
            "SELECT %s FROM (%s) WHERE %s".formatted(columns, ranked, condition), GROUP_LIMIT);
    assertEquals(columns, String.join(", ", answer.plan().schema().fieldNames()));
    assertEquals(isMade, !answer.nodes(WINDOW).isEmpty(), answer.plan()::toString);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(strings = {"row_number", "rank", "dense_rank"})
  void runsThatAreLimitedApartMergeIntoTheSameRows(String ranking) {
    set("spark.sortie.maxRunRows", 70);
    String rows =
        "(SELECT id, hex(id % 13) g, hash(id) % 6 - id DIV 300 v FROM range(0, 1000, 1, 2))";
    oracle.assertSame(top(3, ranking, "PARTITION BY g ORDER BY v", rows), GROUP_LIMIT);
  }

  @Test
  void zerosOfEitherSignAreOneGroup() {
    String rows = "(SELECT id, 0D * (1 - 2 * (id % 2)) g FROM range(0, 12, 1, 2))";
    oracle.assertSame(top(3, "row_number", "PARTITION BY g ORDER BY id", rows), GROUP_LIMIT);
  }

  @Test
  void aLaterKeyThatThrowsFailsForRowsThatWouldBeDropped() {
    String sql =
        top(1, "rank", "PARTITION BY id % 2 ORDER BY id > 10, 1 / (id - 50)", "range(0, 99, 1, 1)");
    for (Exception error :
        List.of(
            oracle.stock(() -> assertThrows(Exception.class, spark.sql(sql)::collectAsList)),
            assertThrows(Exception.class, spark.sql(sql)::collectAsList))) {
      assertTrue(Oracle.conditions(error).contains("DIVIDE_BY_ZERO"), error::toString);
    }
  }

  @Test
  void isExplainedAlikeBeforeAndAfterItRuns() {
    set("spark.sql.shuffle.partitions", 2);
    Dataset<Row> query =
        spark.sql(
            top(2, "rank", "PARTITION BY g ORDER BY id", "(SELECT id, id % 3 g FROM range(9))"));
    String line = "Top 2 of each group by g ASC NULLS FIRST, id ASC NULLS FIRST: taken by Sortie";
    String window = "Window over g ASC NULLS FIRST, id ASC NULLS FIRST: taken by Sortie";
    assertEquals(String.join("\n", window, line, line), Sortie.explain(query));
    assertEquals(6, query.collectAsList().size());
    assertEquals(String.join("\n", window, line, line), Sortie.explain(query));
  }
}
