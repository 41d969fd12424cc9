package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.GROUP_LIMIT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates that pick one row of each group, at sizes that their drawn queries do not reach. */
class OneRowTest extends OnEachBackend {
  private static final String LATEST =
      "SELECT r.* FROM (SELECT max_by(struct(*), v) r FROM t GROUP BY g)";

  @TempDir Path folder;

  /** Both sides then give their rows in one order. */
  @BeforeEach
  void fixPartitions() {
    set("spark.sql.shuffle.partitions", 3);
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.files.openCostInBytes", "1g");
  }

  private void createTable(int rows, String group) {
    String path = folder.resolve("t").toString();
    spark
        .sql(
            "SELECT id, %s g, nullif(hash(id) %% 3, 0) v, 'few ' || id %% 5 few, array(id) a FROM range(0, %d, 1, 2)"
                .formatted(group, rows))
        .write()
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("t");
  }

  @ParameterizedTest
  @ValueSource(strings = {"id % 7", "md5(hex(hash(id) % 20000))"})
  void shufflesTheRowsThatSparkDoes(String group) {
    createTable(50_000, group);
    set("spark.sortie.maxRunRows", 5000);
    List<Supplier<Dataset<?>>> queries =
        List.of(
            () -> spark.table("t").dropDuplicates("g"),
            () -> spark.sql("SELECT g, last(id), last(few) FROM t GROUP BY g"),
            () -> spark.sql(LATEST),
            () -> spark.sql("SELECT g, min(struct(v, few, a)) FROM t GROUP BY g"));
    for (Supplier<Dataset<?>> query : queries) {
      Answer stock = oracle.stock(() -> Answer.fingerprint(query.get()));
      Answer ours = oracle.assertAgree(stock, Answer.fingerprint(query.get()), GROUP_LIMIT);
      assertEquals(List.of(), ours.nodes("SortAggregate"));
      assertEquals(
          stock.metric("Exchange", "shuffleRecordsWritten"),
          ours.metric(EXCHANGE, "shuffleRecordsWritten"));
      // Only groups whose hashes collide are left to the sort before the shuffle.
      assertTrue(ours.nodes(GROUP_LIMIT).get(1).longMetric("sortedRows").value() < 10);
    }
  }

  @Test
  void theExchangeStandsForSparks() {
    createTable(2000, "hex(id % 900)");
    Supplier<Dataset<?>> query = () -> spark.table("t").dropDuplicates("g");
    Answer stock = oracle.stock(() -> Answer.collect(query.get()));
    SparkPlan sparks = stock.nodes("Exchange").get(0);
    SparkPlan ours = Answer.collect(query.get()).nodes(EXCHANGE).get(0);
    assertEquals(
        ((ShuffleExchangeLike) sparks).runtimeStatistics(),
        ((ShuffleExchangeLike) ours).runtimeStatistics());
    assertEquals(Set.of(sparks.executeCollect()), Set.of(ours.executeCollect()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anExchangeIsReusedWhereSparksIs(boolean adaptive) {
    createTable(2000, "hex(id % 900)");
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    Answer answer =
        oracle.assertSame(
            "WITH l AS (" + LATEST + ") SELECT * FROM l UNION ALL SELECT * FROM l", GROUP_LIMIT);
    assertEquals(1, answer.nodes("ReusedExchange").size(), answer.plan()::toString);
  }

  @Test
  void charAndVarcharKeysAreNotTakenForCollatedOnes() {
    set("spark.sql.preserveCharVarcharTypeInfo", true);
    createTable(2000, "elt(int(id % 5) + 1, 'a', 'a ', 'A', '', NULL)");
    for (String type : List.of("CHAR(4)", "VARCHAR(4)")) {
      String keyed = "(SELECT CAST(g AS %s) k, id FROM t)".formatted(type);
      oracle.assertSame("SELECT k, max(struct(id)) FROM " + keyed + " GROUP BY k", GROUP_LIMIT);
    }
  }

  @Test
  void aSampleAboveItKeepsSparksRows() {
    createTable(20_000, "md5(hex(id % 9000))");
    set("spark.sql.adaptive.enabled", true);
    set("spark.sql.shuffle.partitions", 40);
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "100k");
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k");
    oracle.assertSame(() -> spark.sql(LATEST).sample(0.1, 42), GROUP_LIMIT, "Exchange");
  }
}
