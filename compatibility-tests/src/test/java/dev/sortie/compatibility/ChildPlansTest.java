package dev.sortie.compatibility;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.desc;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sortie consumes a child as Spark's plan would have. */
@Tag("every-spark")
class ChildPlansTest {
  private final SparkSession spark = LocalSpark.underStrictKryo();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aUnionOfCachedFramesIsSorted(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> low = spark.range(0, 3, 1, 1).toDF().cache();
    Dataset<Row> high = spark.range(3, 6, 1, 1).toDF().cache();
    assertEquals(List.of(5L, 4L, 3L, 2L, 1L, 0L), sorted(low.union(high).orderBy(desc("id"))));
    spark.catalog().clearCache();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aWindowOverAUnionOfCachedFramesSeesWholeGroups(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> counts =
        cachedByKey(0).union(cachedByKey(20)).selectExpr("count(*) OVER (PARTITION BY k)");
    assertEquals(LongStream.range(0, 40).mapToObj(row -> 8L).toList(), sorted(counts));
    spark.catalog().clearCache();
  }

  private Dataset<Row> cachedByKey(long from) {
    return spark.range(from, from + 20).selectExpr("id % 5 k").repartition(4, col("k")).cache();
  }

  /** The first column of a query that Sortie must have sorted. */
  private static List<Long> sorted(Dataset<Row> query) {
    List<Long> values = query.collectAsList().stream().map(row -> row.getLong(0)).toList();
    assertTrue(Operators.of(query).contains(Operators.SORT), () -> Operators.of(query).toString());
    return values;
  }

  @Test
  void aTopKOfOneSortedPartitionReadsAsFarAsSparks() {
    Dataset<Row> top =
        spark.range(0, 20, 1, 1).selectExpr("id", "10 div (10 - id) d").orderBy("id").limit(3);
    assertEquals(List.of(Operators.TOP_K), Operators.of(top));
    assertEquals(3, top.collectAsList().size());
    Exception error =
        assertThrows(Exception.class, () -> top.write().format("noop").mode("append").save());
    assertTrue(error.getMessage().contains("DIVIDE_BY_ZERO"), error::toString);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSortThatNobodyReadsTakesItsInputOnlyIfSparksWould(boolean codegen) {
    spark.conf().set("spark.sql.codegen.wholeStage", codegen);
    Map<Boolean, Long> rowsRead = new HashMap<>();
    for (boolean sortie : List.of(false, true)) {
      spark.conf().set("spark.sortie.enabled", sortie);
      Dataset<Row> sorted = spark.sql("SELECT id FROM range(0, 9, 1, 1) SORT BY -id");
      assertEquals(sortie, Operators.of(sorted).contains(Operators.SORT));
      sorted.queryExecution().toRdd().toJavaRDD().foreachPartition(rows -> {});
      rowsRead.put(
          sortie, leaf(sorted.queryExecution().executedPlan()).longMetric("numOutputRows").value());
    }
    assertEquals(rowsRead.get(false), rowsRead.get(true));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void batchesAreReleasedWhereSparkWouldReleaseThem(boolean codegen) {
    spark.conf().set("spark.sql.codegen.wholeStage", codegen);
    Map<Boolean, Integer> closed = new HashMap<>();
    for (boolean sortie : List.of(false, true)) {
      spark.conf().set("spark.sortie.enabled", sortie);
      FreshBatches.CLOSED.set(0);
      Dataset<Row> sorted =
          spark.read().format(FreshBatches.class.getName()).load().sortWithinPartitions(desc("id"));
      assertEquals(FreshBatches.BATCHES, sorted.collectAsList().size());
      assertEquals(sortie, Operators.of(sorted).contains(Operators.SORT));
      closed.put(sortie, FreshBatches.CLOSED.get());
    }
    assertEquals(closed.get(false), closed.get(true));
  }

  @Test
  void filteredBatchesAreReleasedOnlyOnceTheirRowsAreCopied() {
    Map<Boolean, Integer> closed = new HashMap<>();
    for (boolean sortie : List.of(false, true)) {
      spark.conf().set("spark.sortie.enabled", sortie);
      FreshBatches.CLOSED.set(0);
      Dataset<Row> rows =
          spark
              .read()
              .format(FreshBatches.class.getName())
              .load()
              .filter("id % 2 = 1")
              .selectExpr("id", "id copy", "concat('#', id) name")
              .sortWithinPartitions(desc("id"));
      assertEquals("[[5,5,#5], [3,3,#3], [1,1,#1]]", rows.collectAsList().toString());
      assertEquals(sortie, Operators.of(rows).contains(Operators.SORT));
      closed.put(sortie, FreshBatches.CLOSED.get());
    }
    assertEquals(closed.get(false), closed.get(true));
  }

  private static SparkPlan leaf(SparkPlan plan) {
    List<SparkPlan> children = Operators.sequence(plan, "children");
    return children.isEmpty() ? plan : leaf(children.get(0));
  }

  /** Adaptive execution asks for it on a thread of a pool, and waits for ever if that throws. */
  @Test
  void theExchangeOfAnEmptyTableGivesItsIdToAThreadWithNoSession() throws Exception {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Dataset<Row> sorted =
        spark
            .read()
            .schema("k INT, s STRING")
            .parquet(LocalSpark.temporaryFolder().toString())
            .filter("k > 0")
            .orderBy("k");
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(sorted));
    SparkPlan exchange = sorted.queryExecution().executedPlan().p(1);
    exchange.getClass().getMethod("mapOutputStatisticsFuture").invoke(exchange);
    FutureTask<Object> id =
        new FutureTask<>(() -> exchange.getClass().getMethod("shuffleId").invoke(exchange));
    new Thread(null, id, "no session", 0, false).start();
    assertTrue((Integer) id.get() >= 0);
    assertEquals(List.of(), sorted.collectAsList());
  }
}
