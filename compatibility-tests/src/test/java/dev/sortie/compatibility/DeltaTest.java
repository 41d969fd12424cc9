package dev.sortie.compatibility;

import static dev.sortie.compatibility.Operators.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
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
