package dev.sortie.compatibility;

import static dev.sortie.compatibility.Operators.SORT;
import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeltaTest extends TableFormats {
  private static final String ALL_ROWS = "SELECT id, k, hex(s), p FROM %s ORDER BY id";
  private static final String FILE = "_metadata.file_path";

  DeltaTest() {
    super("default");
  }

  /** Delta ranges rows by interleaved bits and a random number, and does not sort them. */
  @Tag("slow")
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"''|ZORDER BY (k, s)", "CLUSTER BY (k, s)|''"})
  void optimizeClustersAsStockSparkDoes(String clustering, String order) {
    SPARK.conf().set("spark.databricks.delta.optimize.maxFileSize", 40_000);
    run("CREATE TABLE %s USING delta " + clustering + " AS " + ROWS);
    assertTaken("OPTIMIZE %s " + order, RANGE_EXCHANGE);
    assertSameRows(ALL_ROWS);
    assertSameRows("SELECT count(DISTINCT " + FILE + ") FROM %s");

    // Unclustered, each file would span nearly all of the plane of the two keys.
    String area =
        "SELECT count(*) > 3 AND avg(area) < 0.6 FROM (SELECT (max(x) - min(x)) * (max(y) - min(y))"
            + " area FROM (SELECT percent_rank() OVER (ORDER BY k) x, percent_rank() OVER (ORDER BY s)"
            + " y, f FROM (SELECT k, s, "
            + FILE
            + " f FROM %s)) GROUP BY f)";
    assertEquals(List.of("[true]"), readOurs(area));
  }

  /** Delta is on the class path only when the tests run. */
  private static Column rangeId(Column column, int ranges) throws ReflectiveOperationException {
    return (Column)
        Class.forName("org.apache.spark.sql.delta.skipping.MultiDimClusteringFunctions")
            .getMethod("range_partition_id", Column.class, int.class)
            .invoke(null, column, ranges);
  }

  /** A column of few values, and one that is mostly null, still get even ranges. */
  @Test
  void theRangesOfAllColumnsComeFromOneSample() throws ReflectiveOperationException {
    SPARK.conf().set("spark.sortie.enabled", true);
    Dataset<Row> table =
        SPARK
            .range(0, 50, 1, 5)
            .union(SPARK.range(50, 40_000, 1, 1))
            .selectExpr("id % 2 few", "IF(id % 20 = 0, hex(id), NULL) rare");
    Dataset<Row> ids =
        table.select(
            rangeId(table.col("few"), 10).as("few"),
            rangeId(table.col("rare"), 10).as("rare"),
            table.col("rare").as("value"));
    assertTrue(ids.queryExecution().optimizedPlan().toString().contains("RangeIds"));
    List<Row> rows = ids.collectAsList();
    assertEquals(
        Map.of(0, 20_000L, 1, 20_000L),
        rows.stream().collect(groupingBy(row -> row.getInt(0), counting())));
    List<Integer> ofValues =
        rows.stream()
            .filter(row -> !row.isNullAt(2))
            .sorted(comparing(row -> row.getString(2)))
            .map(row -> row.getInt(1))
            .toList();
    for (int i = 0; i < ofValues.size(); i++) {
      assertEquals(10.0 * i / ofValues.size() - 0.5, ofValues.get(i), 1.3);
    }
  }

  @Test
  @Tag("slow")
  void deltaSamplesEachColumnOnlyIfAsked() {
    run("CREATE TABLE %s USING delta AS " + ROWS);
    assertFalse(run("OPTIMIZE %s ZORDER BY (k, s)").contains(DELTAS_SAMPLE));
    SPARK.conf().set("spark.sortie.evaluateOnce", false);
    try {
      assertTrue(run("OPTIMIZE %s ZORDER BY (s, k)").contains(DELTAS_SAMPLE));
    } finally {
      SPARK.conf().unset("spark.sortie.evaluateOnce");
    }
  }

  @Test
  @Tag("slow")
  void theSortsOfAMergesJoinAreTaken() {
    run("CREATE TABLE %s USING delta AS " + ROWS);
    assertTaken(
        "MERGE INTO %s t USING (SELECT 2 * id id FROM range(4000)) n ON t.id = n.id WHEN MATCHED THEN"
            + " UPDATE SET k = 0 WHEN NOT MATCHED THEN INSERT (id) VALUES (n.id)",
        SORT, Operators.EXCHANGE);
    assertSameRows(ALL_ROWS);
  }

  @Test
  void explainSaysThatDeltasCommandsMaySort() {
    SPARK.conf().set("spark.sortie.enabled", true);
    SPARK.sql("CREATE TABLE explained (id long, p long) USING delta PARTITIONED BY (p)");
    for (String statement :
        List.of(
            "INSERT INTO explained SELECT id, id FROM range(9)",
            "UPDATE explained SET id = 1",
            "DELETE FROM explained WHERE id = 1",
            "MERGE INTO explained USING (SELECT 1 id) r ON p = r.id WHEN MATCHED THEN DELETE")) {
      String told = Sortie.explain(SPARK.sql("EXPLAIN " + statement));
      assertTrue(told.matches("Any sort inside .*: cannot be seen, .*columns is Spark's."), told);
    }
    String told = Sortie.explain(SPARK.sql("OPTIMIZE explained"));
    assertTrue(told.startsWith("Any sort inside OptimizeTableCommand: cannot be seen"), told);
    told =
        Sortie.explain(SPARK.sql("SELECT id, -id p FROM range(9) SORT BY p").writeTo("explained"));
    assertTrue(told.endsWith("Sort by p ASC NULLS FIRST: taken by Sortie"), told);
  }

  @Test
  void theSampleOfKeysReadsATableWithDeletionVectors() {
    run(
        "CREATE TABLE %s USING delta TBLPROPERTIES (delta.enableDeletionVectors = true) AS "
            + ROWS);
    run("DELETE FROM %s WHERE p = 1");
    assertTaken("SELECT * FROM %s ORDER BY k", RANGE_EXCHANGE, SORT);
    assertSameRows(ALL_ROWS);
  }

  @Test
  @Tag("slow")
  void sortingByThePartitionColumnsFirstLeavesTheWriterNoSortOfItsOwn() {
    run("CREATE TABLE %s (id long, k long, s string, p int) USING delta PARTITIONED BY (p)");
    assertTrue(run("INSERT INTO %s " + ROWS).contains(STOCK_SORT));
    assertTaken("INSERT OVERWRITE %s " + ROWS + " SORT BY p, k", SORT);
    assertSameRows(ALL_ROWS);
    assertFilesSortedBy("k", FILE, "monotonically_increasing_id()");
  }
}
