package dev.sortie.it;

import static org.apache.spark.sql.functions.col;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code orderBy} keeps ties in input order, however the work is divided. */
class DeterminismTest extends OnEachBackend {
  @ParameterizedTest
  @CsvSource({"1, 100000, true", "3, 777, false", "16, 100000, false", "200, 1000, true"})
  void tiesKeepInputOrder(int partitions, int runRows, boolean adaptive) {
    set("spark.sql.shuffle.partitions", partitions);
    set("spark.sortie.maxRunRows", runRows);
    set("spark.sql.adaptive.enabled", adaptive);
    oracle.assertStableOrderBy(
        spark.range(0, 50_000, 1, 13).selectExpr("hash(id) % 30 k", "xxhash64(id) v"), col("k"));
  }
}
