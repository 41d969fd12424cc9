package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import java.util.List;
import org.apache.spark.api.java.function.CoGroupFunction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.MapGroupsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The manual's table of common jobs, and what {@code explain} says where no plan shows a sort. */
@Tag("every-spark")
class CommonJobsTest {
  private static final String TAKEN = ": taken by Sortie";
  private static final String LEFT = ": left to Spark, because ";
  private static final String UNSEEN = ": cannot be seen, because ";

  private final SparkSession spark = LocalSpark.underStrictKryo();
  private final Dataset<Row> rows =
      spark.range(0, 9, 1, 2).selectExpr("id", "id % 3 k", "hex(id) s");

  @BeforeEach
  void offerRows() {
    rows.createOrReplaceTempView("t");
  }

  /** Each line has its start. */
  private static void assertTold(String told, String... starts) {
    List<String> lines = told.lines().toList();
    assertEquals(starts.length, lines.size(), told);
    for (int i = 0; i < starts.length; i++) {
      assertTrue(lines.get(i).startsWith(starts[i]), told);
    }
  }

  private void assertExplained(String query, String... starts) {
    assertTold(Sortie.explain(spark.sql(query)), starts);
  }

  @Test
  void sortsAndSortedWritesAreTaken() {
    String byKey = "by k ASC NULLS FIRST" + TAKEN;
    assertTold(
        Sortie.explain(rows.orderBy("k").write()),
        "Sort " + byKey,
        "Range exchange " + byKey,
        "Parquet write" + TAKEN);
    assertTold(
        Sortie.explain(rows.orderBy("k").write().format("orc")),
        "Sort " + byKey,
        "Range exchange " + byKey);
    assertTold(
        Sortie.explain(rows.write().bucketBy(2, "k")),
        "Sort by bucket(k), if the write needs one" + TAKEN,
        "Parquet write, if it sorts" + TAKEN);
    assertExplained("SELECT * FROM t ORDER BY k LIMIT 3", "Top 3 " + byKey);
    assertTold(
        Sortie.explain(rows.repartitionByRange(2, rows.col("k"))), "Range exchange " + byKey);
    assertExplained(
        "SELECT /*+ MERGE(a) */ * FROM t a JOIN t b USING (k)", "Sort " + byKey, "Sort " + byKey);
    assertExplained("SELECT /*+ BROADCAST(a) */ * FROM t a JOIN t b USING (k)", "No sorts.");
    assertExplained("SELECT 1 UNION ALL SELECT explode(array(k)) FROM t LIMIT 2", "No sorts.");
  }

  @Test
  void windowsAreTakenIfSortieHasTheirFunctions() {
    String keys = "k ASC NULLS FIRST, s ASC NULLS FIRST";
    String query = "SELECT *, %s OVER (PARTITION BY k ORDER BY s) n FROM t";
    assertExplained(
        query.formatted("lag(id)"), "Window over " + keys + TAKEN, "Sort by " + keys + TAKEN);
    assertExplained(
        query.formatted("collect_list(id)"),
        "Window over " + keys + LEFT,
        "Sort by " + keys + TAKEN);
  }

  @Test
  void aFunctionOfEachGroupGetsSortiesShuffleAndSort() {
    var groups =
        spark.range(0, 9, 1, 2).groupByKey((MapFunction<Long, Long>) id -> id % 3, Encoders.LONG());
    Dataset<Long> mapped =
        groups.mapGroups((MapGroupsFunction<Long, Long, Long>) (key, ids) -> key, Encoders.LONG());
    assertTrue(Sortie.explain(mapped).matches("Sort by [^\n]*" + TAKEN), Sortie.explain(mapped));
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(mapped));
    String told =
        Sortie.explain(
            groups.cogroup(
                groups,
                (CoGroupFunction<Long, Long, Long, Long>) (key, left, right) -> left,
                Encoders.LONG()));
    assertEquals(
        List.of(true, true), told.lines().map(line -> line.endsWith(TAKEN)).toList(), told);
  }

  @Test
  void duplicatesAreDroppedBySortieOnlyWhereSparkWouldSort() {
    assertTold(
        Sortie.explain(rows.dropDuplicates("k")),
        "One row for each k" + TAKEN,
        "One row for each k, before the shuffle" + TAKEN);
    String hashed = "Sort of groups, if they outgrow memory" + LEFT;
    assertTold(Sortie.explain(rows.drop("s").dropDuplicates("k")), hashed);
    assertTold(Sortie.explain(rows.distinct()), hashed);
    assertExplained("SELECT k, sum(id) FROM t GROUP BY k", hashed);
    assertExplained("SELECT sum(id) FROM t", "No sorts.");
  }

  @Test
  void percentilesSortInsideSparksAggregate() {
    String groups = "Sort of groups, once a task has 128" + LEFT;
    assertExplained("SELECT k, median(id) FROM t GROUP BY k", groups, "percentile(id)" + LEFT);
    assertExplained("SELECT k, collect_list(id) FROM t GROUP BY k", groups);
    assertExplained("SELECT percentile_approx(id, 0.5) FROM t", "percentile_approx(id)" + LEFT);

    spark.conf().set("spark.sql.execution.useObjectHashAggregateExec", false);
    String byKey = "Sort by k ASC NULLS FIRST" + TAKEN;
    assertExplained(
        "SELECT k, median(id) FROM t GROUP BY k", "percentile(id)" + LEFT, byKey, byKey);
  }

  @Test
  void looksIntoCachesAndSubqueriesButNotIntoRddsOrCommands() {
    Dataset<Row> sorted = rows.sortWithinPartitions("s");
    assertTold(
        Sortie.explain(spark.createDataFrame(sorted.javaRDD(), sorted.schema())),
        "Any sort inside the RDD of an input" + UNSEEN);
    assertExplained(
        "EXPLAIN CACHE TABLE c AS SELECT * FROM t ORDER BY s", "Any sort inside CacheTable");
    assertExplained("SELECT (SELECT median(id) FROM t)", "percentile(id)" + LEFT);
    try {
      assertTold(Sortie.explain(sorted.cache().select("k")), "Sort by s ASC NULLS FIRST" + TAKEN);
    } finally {
      sorted.unpersist();
    }
  }

  @Test
  void aWriterMayHaveATargetOrASourceThatSorts() {
    assertTold(Sortie.explain(rows.write()), "Any sort inside insertInto or saveAsTable" + UNSEEN);
    assertTold(
        Sortie.explain(rows.write().format("hudi").partitionBy("k")),
        "Any sort inside the writer of hudi" + UNSEEN);
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.optimizer.plannedWrite.enabled, false",
    "spark.sql.maxConcurrentOutputFileWriters, 2"
  })
  void aFileWriterThatSortsByItselfIsSparks(String key, String value) {
    spark.conf().set(key, value);
    spark.sql("CREATE TABLE folders (id long, s string, k long) USING orc PARTITIONED BY (k)");
    try {
      for (String told :
          List.of(
              Sortie.explain(spark.sql("EXPLAIN INSERT INTO folders SELECT id, s, k FROM t")),
              Sortie.explain(rows.write().format("orc").partitionBy("k")))) {
        assertTrue(told.matches("Sort by .*" + LEFT + ".*" + key + ".*"), told);
      }
    } finally {
      spark.sql("DROP TABLE folders");
    }
  }
}
