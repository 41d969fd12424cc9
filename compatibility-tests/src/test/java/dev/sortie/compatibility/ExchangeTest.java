package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;

/** What the exchange does through calls that differ between Spark's versions. */
@Tag("every-spark")
class ExchangeTest {
  private static final String CHECKSUM = "spark.sql.shuffle.orderIndependentChecksum.";

  private final SparkSession spark = LocalSpark.underStrictKryo();

  @Test
  void samplesAPrunedScanOfParquetAndCountsRows() {
    String files = LocalSpark.temporaryFolder().resolve("t").toString();
    spark.range(0, 5000, 1, 3).selectExpr("string(id) s", "hash(id) k").write().parquet(files);
    spark.conf().set("spark.sql.adaptive.enabled", false);
    Dataset<Row> sorted = spark.read().parquet(files).orderBy("k", "s");
    List<Row> rows = sorted.collectAsList();
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(sorted));
    SparkPlan exchange = sorted.queryExecution().executedPlan().p(1);
    for (String metric : List.of("shuffleRecordsWritten", "recordsRead")) {
      assertEquals(5000, exchange.longMetric(metric).value(), metric);
    }
    spark.conf().set("spark.sortie.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 1);
    assertEquals(spark.read().parquet(files).orderBy("k", "s").collectAsList(), rows);
  }

  @Test
  void theChecksumDependsOnTheRowsAndTheirPartitionsButNotOnTheirOrder() {
    assumeTrue(LocalSpark.isAtLeast(spark, "4.1"));
    spark.conf().set(CHECKSUM + "enabled", true);
    String columns = "id, IF(id % 3 = 0, NULL, string(id)), int(id) i, IF(id % 5 = 0, NULL, -id)";
    long checksum = checksum(columns, "range(0, 2000, 1, 1)", 4);
    spark.conf().set("spark.sortie.maxRunRows", 70);
    assertEquals(checksum, checksum(columns, "range(1999, -1, -1, 1)", 4));

    assertNotEquals(checksum, checksum(columns, "range(0, 2000, 1, 1)", 5));
    assertNotEquals(checksum, checksum(columns, "range(0, 1999, 1, 1)", 4));
    for (String value : List.of("string(id)", "int(id)", "-id")) {
      for (String other : List.of("NULL", value.replace("id", "8"))) {
        String changed = columns.replace(value, "IF(id = 7, %s, %s)".formatted(other, value));
        assertNotEquals(checksum, checksum(changed, "range(0, 2000, 1, 1)", 4), changed);
      }
    }
  }

  @Test
  void eachRowGoesToThePartitionThatSparkSendsItTo() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 7);
    // Under spark_partition_id the exchange would be Spark's.
    UDF1<Long, Integer> task = id -> TaskContext.getPartitionId();
    spark.udf().register("reducer", task, DataTypes.IntegerType);
    String rows =
        "SELECT id, IF(id % 7 = 0, NULL, int(-id)) i, IF(id % 5 = 0, NULL, xxhash64(id)) l,"
            + " date_from_unix_date(int(id) - 99) d, timestamp_micros(-id) t, tinyint(id % 9) b,"
            + " IF(id % 11 = 0, NULL, repeat('\u00e9 ', int(id % 4))) few,"
            + " IF(id % 3 = 0, NULL, concat(id, '\u00e9')) many FROM range(0, 9000, 1, 1)";
    for (String keys : List.of("i", "few", "many, l, few, d, t, i", "l, b")) {
      Dataset<Row> sent =
          spark.sql(
              "SELECT reducer(id), pmod(hash(%s), 7) FROM (%s CLUSTER BY %1$s)"
                  .formatted(keys, rows));
      List<Row> found = sent.collectAsList();
      assertTrue(Operators.of(sent).contains(Operators.EXCHANGE));
      assertEquals(
          9000, found.stream().filter(row -> row.getInt(0) == row.getInt(1)).count(), keys);
    }
  }

  @Test
  void aChangedChecksumMakesSparkRetryAsItWouldItsOwnExchange() {
    assumeTrue(LocalSpark.isAtLeast(spark, "4.1"));
    for (boolean retry : List.of(true, false)) {
      spark.conf().set(CHECKSUM + "enableFullRetryOnMismatch", retry);
      assertEquals(retry, shuffle("id", "range(9)", 4).checksumMismatchFullRetryEnabled());
    }
  }

  private long checksum(String columns, String input, int partitions) {
    int shuffle = shuffle(columns, input, partitions).shuffleId();
    var tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    return tracker.shuffleStatuses().apply(shuffle).mapStatuses()[0].checksumValue();
  }

  /** Runs a hash exchange. */
  private ShuffleDependency<?, ?, ?> shuffle(String columns, String input, int partitions) {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", partitions);
    Dataset<Row> query = spark.sql("SELECT %s FROM %s CLUSTER BY id".formatted(columns, input));
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(query));
    RDD<?> rows = query.queryExecution().toRdd();
    rows.count();
    return dependency(rows);
  }

  private static ShuffleDependency<?, ?, ?> dependency(RDD<?> rows) {
    return Stream.<org.apache.spark.Dependency<?>>iterate(
            firstDependency(rows), below -> firstDependency(below.rdd()))
        .filter(ShuffleDependency.class::isInstance)
        .map(ShuffleDependency.class::cast)
        .findFirst()
        .orElseThrow();
  }

  /** The method's return type differs between Scala 2.12 and 2.13. */
  private static org.apache.spark.Dependency<?> firstDependency(RDD<?> rows) {
    var all =
        (scala.collection.Seq<?>)
            ReflectionSupport.invokeMethod(
                ReflectionSupport.findMethod(RDD.class, "dependencies").orElseThrow(), rows);
    return (org.apache.spark.Dependency<?>) all.head();
  }

  @Test
  void thousandsOfPartitionsAddUpToTheSizeOfSparks() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 2001);
    Map<Boolean, Long> bytes = new HashMap<>();
    for (boolean sortie : List.of(false, true)) {
      spark.conf().set("spark.sortie.enabled", sortie);
      Dataset<Row> skewed =
          spark.sql(
              "SELECT IF(id < 200, id, 0) k, unhex(concat(sha2(string(id), 512), sha2(string(-id), 512))) FROM range(0, 20000, 1, 1) CLUSTER BY k");
      assertEquals(sortie, Operators.of(skewed).contains(Operators.EXCHANGE));
      RDD<?> rows = skewed.queryExecution().toRdd();
      var tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      rows.toJavaRDD().map(row -> 1).collectPartitions(new int[] {0});
      bytes.put(
          sortie,
          LongStream.of(tracker.getStatistics(dependency(rows)).bytesByPartitionId()).sum());
    }
    assertEquals(1, (double) bytes.get(true) / bytes.get(false), 0.2);
  }

  @Test
  void aJoinThatSpreadsNullKeysKeepsItsTies() {
    assumeTrue(LocalSpark.isAtLeast(spark, "4.3"));
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.spreadNullJoinKeys.enabled", true);
    // Under spark_partition_id the exchange would be Spark's.
    spark
        .udf()
        .register(
            "task",
            (UDF1<Long, Integer>) id -> TaskContext.getPartitionId(),
            DataTypes.IntegerType);
    Dataset<Row> joined =
        spark.sql(
            "SELECT /*+ MERGE(r) */ l.k, l.id, r.id, task(l.id) FROM (SELECT id, nullif(id % 3, 2) k FROM range(0, 900, 1, 3)) l LEFT JOIN range(2) r ON l.k = r.id");
    assertTrue(joined.queryExecution().executedPlan().toString().contains("nullaware"));
    assertFalse(Operators.of(joined).contains("Exchange"));
    List<Row> rows = joined.collectAsList();
    for (long key : List.of(0L, 1L)) {
      assertEquals(
          LongStream.range(0, 300).map(i -> 3 * i + key).boxed().toList(),
          rows.stream()
              .filter(row -> Objects.equals(row.get(2), key))
              .map(row -> row.getLong(1))
              .toList());
    }
    Map<Integer, Long> nulls =
        rows.stream()
            .filter(row -> row.isNullAt(0))
            .collect(Collectors.groupingBy(row -> row.getInt(3), Collectors.counting()));
    assertEquals(300, nulls.values().stream().mapToLong(count -> count).sum());
    assertTrue(Collections.max(nulls.values()) < 120, nulls::toString);
  }
}
