package dev.sortie.it.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What can see a hash exchange's partitions sees Spark's. */
class PartitionWatchersTest extends OnEachBackend {
  private static final String LATEST =
      "(SELECT k, id, text FROM (SELECT *, row_number() OVER (PARTITION BY k ORDER BY id DESC) n FROM t) WHERE n = 1)";
  private static final String SUMMED =
      "(SELECT k, sum(id) OVER (PARTITION BY k ORDER BY id) id, text FROM t)";

  @BeforeEach
  void makeTheTable() {
    set("spark.sql.shuffle.partitions", 50);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "24k");
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", 1);
    spark
        .sql(
            "SELECT id, bigint(pow(pmod(xxhash64(id), 1000) / 1e3, 2.5) * 2000) k,"
                + " repeat(md5(string(id)), 1 + int(id % 8)) text FROM range(0, 5000, 1, 2)")
        .createOrReplaceTempView("t");
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @ValueSource(
      strings = {
        "SELECT * FROM " + LATEST + " TABLESAMPLE (10 PERCENT) REPEATABLE (42)",
        "SELECT *, monotonically_increasing_id() FROM " + SUMMED,
        "SELECT *, rand(1) FROM (SELECT /*+ REPARTITION(3) */ * FROM " + SUMMED + ")",
        "SELECT *, spark_partition_id() FROM t a JOIN t b USING (id)",
        "SELECT * FROM (SELECT *, rand(1) FROM "
            + SUMMED
            + ") a JOIN t b USING (k) WHERE b.id < 99",
        "SELECT *, spark_partition_id() FROM "
            + SUMMED
            + " WHERE id > (SELECT min(hash(k, id, text)) FROM "
            + SUMMED
            + ")"
      })
  void givesSparksRows(String sql) {
    Answer stock = oracle.stock(() -> Answer.collect(spark.sql(sql)));
    Answer ours = Answer.collect(spark.sql(sql));

    Oracle.assertSameRows(stock, ours);
    oracle.assertNoOtherSorter(ours.plan());
    assertFalse(ours.nodes(Oracle.SORT).isEmpty());
    assertFalse(ours.nodes("Exchange").isEmpty());
  }

  @ParameterizedTest
  @Execution(ExecutionMode.CONCURRENT)
  @ValueSource(booleans = {true, false})
  void aSubquerySharesTheExchangeThatItsQuerySees(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.shuffle.partitions", 12);
    String unsorted = "(SELECT /*+ REPARTITION(k) */ k, id, text FROM t)";
    String sorted =
        "(SELECT k, sum(id) OVER (PARTITION BY k ORDER BY id) id, text FROM " + unsorted + ")";
    String seen = "SELECT *, spark_partition_id() p FROM ";
    String least = "(SELECT min(hash(k, id, text)) FROM %s)";
    for (String sql :
        List.of(
            seen + SUMMED + " WHERE id > " + least.formatted(SUMMED),
            seen + LATEST + " WHERE id > " + least.formatted(LATEST),
            seen + unsorted + " WHERE id + rand(1) > " + least.formatted(sorted),
            "SELECT "
                + least.formatted(SUMMED)
                + ", (SELECT sum(hash(*)) FROM ("
                + seen
                + SUMMED
                + "))")) {
      Answer stock = oracle.stock(() -> Answer.collect(spark.sql(sql)));
      Answer ours = oracle.assertAgree(stock, Answer.collect(spark.sql(sql)), Oracle.SORT);
      assertEquals(List.of(), ours.nodes(Oracle.EXCHANGE), sql);
      assertFalse(ours.nodes("ReusedExchange").isEmpty(), ours.plan()::toString);
    }
  }

  @Test
  void anExchangeThatNothingSeesIsSorties() {
    for (String sql :
        List.of(
            "SELECT *, rank() OVER (PARTITION BY k ORDER BY rand(1)) FROM t",
            "SELECT *, rand(1) FROM (SELECT * FROM " + SUMMED + " ORDER BY id)")) {
      assertEquals(List.of(), Answer.collect(spark.sql(sql)).nodes("Exchange"), sql);
    }
  }
}
