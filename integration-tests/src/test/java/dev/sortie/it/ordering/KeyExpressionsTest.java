package dev.sortie.it.ordering;

import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys that Spark must compute give its rows, and its errors. */
class KeyExpressionsTest extends OnEachBackend {
  @BeforeEach
  void registerFunction() {
    set("spark.sortie.maxRunRows", 16);
    UDF1<Long, String> inverse = id -> Long.toString(1000 / id);
    spark.udf().register("inverse", inverse, DataTypes.StringType);
    spark.sql("CREATE TEMP VIEW t AS SELECT id FROM range(0, 100, 1, 1)");
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "SELECT id FROM range(1, 100) ORDER BY inverse(id), id",
        "SELECT id FROM range(100) ORDER BY rand(7)",
        "SELECT id FROM range(100) SORT BY id % 3, randn(7) DESC",
        "SELECT id FROM range(100) ORDER BY monotonically_increasing_id() DESC",
        "SELECT id FROM range(100) ORDER BY abs(id - (SELECT avg(id) FROM range(31))), id",
        "SELECT id FROM range(100) ORDER BY id % (SELECT count(*) FROM range(9)), -id",
        "SELECT id FROM range(100) ORDER BY transform(array(id % 4, id), x -> -x)",
        "SELECT id FROM t SORT BY -id, 1 / id",
        "SELECT id FROM t SORT BY -id, inverse(id)",
        "SELECT id FROM t SORT BY id > 0, -1 / id",
        "SELECT id FROM t SORT BY id % 2, -id, 1 / id",
        "SELECT id FROM t SORT BY id % 2, string(id), raise_error('never reached')"
      })
  void givesSparksRows(String sql) {
    oracle.assertSame(sql, SORT);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "SELECT id FROM t ORDER BY -id, 1 / id LIMIT 5",
        "SELECT id FROM t ORDER BY id, 1 / id LIMIT 5",
        "SELECT id FROM t WHERE id < 1 ORDER BY 1 / id LIMIT 5"
      })
  void topKReadsALaterKeyOnlyOnTies(String sql) {
    oracle.assertSame(sql, Oracle.TOP_K);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "SELECT id FROM t SORT BY 1 / id",
        "SELECT id FROM t SORT BY id % 2, 1 / id",
        "SELECT id FROM t SORT BY id % 99, 1 / id",
        "SELECT id FROM t SORT BY id % 2, inverse(id)",
        "SELECT id FROM range(100) ORDER BY -id, 1 / id",
        "SELECT id FROM range(100) ORDER BY -id, array(1 / id)",
        "SELECT id FROM t ORDER BY 1 / id LIMIT 5",
        "SELECT id FROM t ORDER BY id div 2, 1 / (id - 5) LIMIT 5",
        "SELECT id FROM t ORDER BY id % 2, 1 / id LIMIT 5"
      })
  void givesSparksError(String sql) {
    assertEquals(oracle.stock(() -> conditions(sql)), conditions(sql));
  }

  @Test
  void aLambdaSeesTheNullsInAVectorsArray(@TempDir Path folder) {
    String path = folder.resolve("arrays").toString();
    spark.sql("SELECT id, array(nullif(id % 3, 0), 1) xs, hex(id) s FROM t").write().parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("arrays");
    String key = "aggregate(xs, 0D, (sum, x) -> sum + coalesce(10 / x, 99))";
    oracle.assertSame("SELECT * FROM arrays ORDER BY " + key + ", id", SORT);
    oracle.assertSame("SELECT * FROM arrays WHERE id > 3 SORT BY " + key + ", id", SORT);
    oracle.assertSame("SELECT * FROM arrays ORDER BY " + key + ", id LIMIT 9", Oracle.TOP_K);
    oracle.assertSame("SELECT *, " + key + " k FROM arrays ORDER BY k, id", SORT);
  }

  private List<String> conditions(String sql) {
    return Oracle.conditions(assertThrows(Exception.class, () -> spark.sql(sql).collectAsList()));
  }
}
