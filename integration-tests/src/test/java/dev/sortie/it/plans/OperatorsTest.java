package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static dev.sortie.it.fixtures.oracle.Oracle.TOP_K;
import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.CoGroupFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.KeyValueGroupedDataset;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every operator that needs sorted input gets it from Sortie. */
class OperatorsTest extends OnEachBackend {
  @BeforeEach
  void createViews() {
    set("spark.sortie.maxRunRows", 50);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    // The filter hides the row count, which Spark would use to drop limits.
    spark.sql(
        "CREATE TEMP VIEW a AS SELECT nullif(hash(id) % 40, 3) k, id x FROM range(2000) WHERE id % 4 = 0");
    spark.sql(
        "CREATE TEMP VIEW b AS SELECT nullif(hash(id) % 60, 5) k, 'y' || id y FROM range(90)");
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SortMergeJoin    | SELECT * FROM a JOIN b ON a.k = b.k
          SortMergeJoin    | SELECT * FROM a FULL JOIN b ON a.k <=> b.k AND x % 3 > 0
          SortMergeJoin    | SELECT * FROM a LEFT ANTI JOIN b ON a.k = b.k
          SortMergeJoin    | SELECT a.x, c.x FROM a LEFT JOIN b USING (k) JOIN a c ON a.k = c.k AND c.x < 30
          SortieWindow     | SELECT x, sum(x) OVER (PARTITION BY k ORDER BY x DESC), lag(x) OVER (ORDER BY k, x) FROM a
          SortieGroupLimit | SELECT * FROM (SELECT x, rank() OVER (PARTITION BY k ORDER BY x % 5) r FROM a) WHERE r < 3
          SortAggregate    | SELECT k, max(y), min(y) FROM b GROUP BY k
          """)
  void sortsUnder(String operator, String sql) {
    for (boolean adaptive : List.of(true, false)) {
      set("spark.sql.adaptive.enabled", adaptive);
      Answer answer = oracle.assertSame(sql + " ORDER BY ALL", operator, SORT, EXCHANGE);
      assertEquals(List.of(), answer.nodes("Exchange"), answer.plan()::toString);
    }
  }

  @Test
  void sortsUnderACogroup() {
    MapFunction<Long, Long> lastDigit = id -> id % 10;
    Function<Long, KeyValueGroupedDataset<Long, Long>> groups =
        rows -> spark.range(rows).groupByKey(lastDigit, Encoders.LONG());
    CoGroupFunction<Long, Long, Long, String> list =
        (key, left, right) -> List.of(key + ": " + toList(left) + toList(right)).iterator();
    Column[] descending = {col("id").desc()};
    oracle.assertSame(
        () ->
            groups
                .apply(300L)
                .cogroupSorted(groups.apply(7L), descending, descending, list, Encoders.STRING())
                .orderBy("value"),
        "CoGroup",
        SORT,
        EXCHANGE);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "k, k > 0, tinyint(k), smallint(k), bigint(k)",
        "float(k) * -0F, IF(k = 1, double('NaN'), k / 7), NULL",
        "CAST(k AS DECIMAL(9,1)), CAST(k AS DECIMAL(18,1)), CAST(x AS DECIMAL(38,20))",
        "repeat('é', k), binary(string(x))",
        "(k || IF(x % 3 > 0, 'Ab', 'aB ')) COLLATE UNICODE_CI_RTRIM",
        "date_from_unix_date(k), timestamp_micros(x), make_ym_interval(k), make_dt_interval(k)",
        "array(k, NULL), named_struct('s', string(k), 'a', array(x))"
      })
  void hashesAsSparkDoes(String keys) {
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.shuffle.partitions", 7);
    // Under spark_partition_id the exchange would be Spark's.
    spark
        .udf()
        .register(
            "task", (UDF1<Long, Integer>) x -> TaskContext.getPartitionId(), DataTypes.IntegerType);
    oracle.assertSame(
        "SELECT x, task(x) FROM (SELECT * FROM a DISTRIBUTE BY " + keys + " SORT BY x)",
        SORT,
        EXCHANGE);
  }

  @Test
  void aTasksFirstRowsAndItsLaterOnesGoWhereSparksDo() {
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.shuffle.partitions", 5);
    oracle.assertSame(
        """
        SELECT tinyint(h % 99) a, smallint(h % 999) b, int(h % 9999) c, nullif(h % 4, 0) d,
          date_from_unix_date(int(h % 9000)) e, timestamp_micros(h % 99999) f, concat('é', h) g
        FROM (SELECT xxhash64(id) h FROM range(0, 3000, 1, 2)) CLUSTER BY a, b, c, d, e, f, g
        """,
        SORT, EXCHANGE);
  }

  @Test
  void aTopKFailsAsSparksDoesThoughAJoinNeverReadsIt() {
    set("spark.sql.adaptive.enabled", false);
    String sql =
        "SELECT /*+ MERGE(r) */ * FROM (SELECT * FROM range(0, 9, 1, 1) WHERE id > 99) l LEFT ANTI JOIN"
            + " (SELECT 10 div (id - 7) k FROM range(0, 9, 1, 1) ORDER BY k LIMIT 5) r ON l.id = r.k";
    for (Exception error :
        List.of(
            oracle.stock(() -> assertThrows(Exception.class, spark.sql(sql)::collectAsList)),
            assertThrows(Exception.class, spark.sql(sql)::collectAsList))) {
      assertTrue(Oracle.conditions(error).contains("DIVIDE_BY_ZERO"), error::toString);
    }
    assertTrue(spark.sql(sql).queryExecution().executedPlan().toString().contains(Oracle.TOP_K));
  }

  @Test
  void joinsWithABucketedTableAndWithAStockExchange() {
    spark.sql(
        "CREATE TABLE buckets USING parquet CLUSTERED BY (k) INTO 4 BUCKETS AS SELECT * FROM b");
    oracle.assertSame(
        "SELECT * FROM a JOIN buckets USING (k) ORDER BY ALL", "SortMergeJoin", EXCHANGE);
    oracle.assertSame(
        "SELECT * FROM a JOIN (SELECT k, count(*) FROM b GROUP BY k) USING (k) ORDER BY ALL",
        "SortMergeJoin",
        "Exchange",
        EXCHANGE);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {true, false})
  void reusesAnExchange(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    oracle.assertSame(
        "SELECT count(*), sum(l.x * r.x) FROM a l JOIN a r USING (k)", EXCHANGE, "ReusedExchange");
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @CsvSource({"1, 0", "10, 0", "10, 495", "499, 1", "600, 0", "5, 600"})
  void selectsTheTopRows(int limit, int offset) {
    String sql =
        "SELECT x * 2 FROM a ORDER BY k DESC, -x LIMIT %d OFFSET %d".formatted(limit, offset);
    assertEquals(List.of(), oracle.assertSame(sql, TOP_K).nodes(SORT));
  }

  @Test
  void selectsTheTopRowsInsideAQuery() {
    Answer answer =
        oracle.assertSame(
            "SELECT x, sum(x) OVER (ORDER BY k, x) FROM (SELECT * FROM a ORDER BY k, x LIMIT 9 OFFSET 2)",
            TOP_K);
    assertEquals(List.of(), answer.nodes(SORT));
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {true, false})
  void repartitionsByRange(boolean thenSorts) {
    Supplier<Dataset<?>> ranges = () -> spark.range(6000).repartitionByRange(6, col("id").desc());
    Dataset<?> ranged =
        thenSorts ? ranges.get().sortWithinPartitions(col("id").desc()) : ranges.get();
    Answer answer = Answer.collect(ranged.selectExpr("spark_partition_id()", "id"));
    assertEquals(1, answer.nodes(EXCHANGE).size());
    oracle.assertNoOtherSorter(answer.plan());

    // Bounds come from a sample, so stock Spark fixes the rows, and not where the partitions end.
    List<List<Long>> partitions =
        ranged.selectExpr("id").as(Encoders.LONG()).toJavaRDD().glom().collect();
    assertEquals(6, partitions.size());
    partitions.forEach(ids -> assertTrue(ids.size() > 500, "a partition of " + ids.size()));
    assertEquals(
        oracle.stock(() -> spark.range(6000).orderBy(col("id").desc()).collectAsList()),
        partitions.stream()
            .flatMap(
                ids -> thenSorts ? ids.stream() : ids.stream().sorted(Comparator.reverseOrder()))
            .toList());
  }

  @Test
  void aCachedSortKeepsItsOrder() {
    Answer expected = oracle.stock(() -> Answer.collect(spark.table("a").orderBy("k", "x")));
    Dataset<?> cached = spark.table("a").orderBy("k", "x").cache();
    assertEquals(expected.rows(), Answer.collect(cached).rows());
    assertTrue(cached.queryExecution().executedPlan().toString().contains(SORT));
    cached.unpersist();
  }

  private static List<Long> toList(Iterator<Long> values) {
    List<Long> list = new ArrayList<>();
    values.forEachRemaining(list::add);
    return list;
  }
}
