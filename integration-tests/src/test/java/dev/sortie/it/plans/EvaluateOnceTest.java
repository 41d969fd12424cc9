package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.Sortie;
import dev.sortie.it.fixtures.data.MemoryTable;
import dev.sortie.it.fixtures.data.RandomData;
import dev.sortie.it.fixtures.data.Types;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An {@code orderBy} samples a costly child without running it a second time. */
class EvaluateOnceTest extends OnEachBackend {
  private static final int ROWS = 6000;
  private static final String ONCE = "which evaluates its input once";

  @TempDir Path folder;

  private LongAccumulator calls;

  @BeforeEach
  void countCalls() {
    LongAccumulator counter = spark.sparkContext().longAccumulator();
    calls = counter;
    UDF1<Long, Long> counted =
        id -> {
          counter.add(1);
          return id;
        };
    spark.udf().register("counted", functions.udf(counted, DataTypes.LongType).asNonNullable());
  }

  private Dataset<Row> stored(String format) {
    String path = folder.resolve(format).toString();
    Dataset<Row> rows = spark.range(0, ROWS, 1, 3).selectExpr("id", "hash(id) % 9 k", "hex(id) s");
    rows.write().format(format).save(path);
    return spark.read().schema(rows.schema()).format(format).load(path);
  }

  private Answer assertCalls(int expected, Dataset<Row> input) {
    Answer stock = oracle.stock(() -> Answer.collect(Oracle.stableOrder(input, col("k"))));
    calls.reset();
    Answer answer = oracle.assertAgree(stock, Answer.collect(input.orderBy("k")), EXCHANGE);
    assertEquals(expected, calls.sum());
    return answer;
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {true, false})
  void aFunctionAnywhereInTheChildIsCalledOnceARow(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> parquet = stored("parquet");
    assertCalls(ROWS, parquet.selectExpr("counted(id) % 7 k", "s"));
    assertCalls(ROWS, parquet.selectExpr("k", "counted(id) c", "s"));
    assertCalls(ROWS, parquet.where("counted(id) % 3 <=> 1"));
    assertCalls(ROWS, stored("csv").selectExpr("k", "counted(id) c"));
  }

  @Test
  void theExchangeCountsEachRowOnce() {
    Answer answer = assertCalls(ROWS, stored("json").selectExpr("k", "counted(id) c"));
    assertEquals(ROWS, answer.metric(EXCHANGE, "shuffleRecordsWritten"));
    assertEquals(ROWS, answer.metric(EXCHANGE, "numOutputRows"));
    assertEquals(24 * ROWS, answer.metric(EXCHANGE, "dataSize"));
  }

  /** Kept blocks become columns again with no rows between, unless a key must be computed. */
  @Test
  void keptRowsOfEveryTypeComeBackTheSame() {
    StructType schema = new StructType().add("k", "int");
    for (DataType type : Types.ORDERABLE) {
      schema = schema.add("c" + schema.size(), type);
    }
    RandomData data = new RandomData(new Random(1));
    Dataset<Row> input =
        MemoryTable.of(spark, schema, List.of(data.rows(schema, 700), data.rows(schema, 90)), 64);
    assertTrue(Sortie.explain(input.orderBy("k")).contains(ONCE));
    oracle.assertStableOrderBy(input, col("k"));
    oracle.assertStableOrderBy(input, functions.hash(col("k")));
  }

  @Test
  void keptTextsMayOutgrowTheirDictionary() {
    oracle.assertStableOrderBy(
        spark
            .range(0, 30_000, 1, 2)
            .selectExpr(
                "counted(id) % 50 k",
                "nullif(hex(id % 5), '0') few", "IF(id < 9000, '', nullif(hex(id), 'ABC')) late"),
        col("k"));
  }

  @Test
  void theSettingRestoresSparksTwoPasses() {
    Dataset<Row> input = spark.range(0, ROWS, 1, 3).selectExpr("counted(id) % 7 k");
    assertTrue(Sortie.explain(input.orderBy("k")).contains(ONCE));
    set("spark.sortie.evaluateOnce", false);
    assertFalse(Sortie.explain(input.orderBy("k")).contains(ONCE));
    assertCalls(2 * ROWS, input);
  }

  @Test
  void anInputIsKeptOnlyWhereThatSavesWork() {
    Dataset<Row> parquet = stored("parquet");
    Dataset<Row> names = spark.range(9).selectExpr("int(id) k", "string(id) name");
    Dataset<Row> large = spark.range(0, 1_000_000, 1, 2).selectExpr("id % 99999 k");
    for (Dataset<Row> cheap :
        List.of(
            parquet.where("id > 5"),
            large.join(functions.broadcast(names), "k"),
            large.selectExpr("k", "explode(array(1, 2))"),
            stored("csv"))) {
      assertFalse(Sortie.explain(cheap.orderBy("k")).contains(ONCE));
    }
    spark.range(200_000).selectExpr("id k").write().csv(folder + "/large");
    Dataset<Row> text = spark.read().schema("k bigint").csv(folder + "/large");
    assertTrue(Sortie.explain(text.orderBy("k")).contains(ONCE));
    Dataset<Row> observed = parquet.observe("seen", functions.count(col("k")));
    assertTrue(Sortie.explain(observed.orderBy("k")).contains(ONCE));
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {true, false})
  void aJoinOrAnExplosionIsSampledByItsKeys(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> parquet = stored("parquet").selectExpr("id", "k j", "s", "counted(id) c");
    Dataset<Row> names = spark.range(-9, 9).selectExpr("int(id) j", "hash(id) k");

    for (Dataset<Row> input :
        List.of(
            parquet.join(functions.broadcast(names), "j"),
            functions.broadcast(names).join(parquet, "j", "right"),
            parquet.selectExpr("*", "explode(array(j, int(id))) k"))) {
      assertEquals(0, assertCalls(ROWS, input).metric(EXCHANGE, "keptRows"));
    }
  }

  /** Read by its keys alone, the second file would not seem corrupt. */
  @Test
  void aFileThatSparkSkipsIsNotSampled() {
    String path = folder.resolve("mixed").toString();
    spark.range(99).selectExpr("id", "string(id) size", "double(id) weight").write().parquet(path);
    spark.sql("SELECT 1L id, 'n/a' size, 'heavy' weight").write().mode("append").parquet(path);
    var reader = spark.read().schema("id bigint, size string, weight double");

    Dataset<Row> byOption = reader.option("IgnoreCorruptFiles", true).parquet(path);
    oracle.assertSame(() -> byOption.orderBy(col("size").cast("int")), EXCHANGE);
    set("spark.sql.files.ignoreCorruptFiles", true);
    Dataset<Row> bySetting = spark.read().schema(byOption.schema()).parquet(path);
    oracle.assertSame(() -> bySetting.where("int(size) > 5").orderBy("id"), EXCHANGE);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(booleans = {true, false})
  void theSampleOfACacheOrARangeComputesOnlyItsKeys(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sortie.evaluateOnce", false);
    assertCalls(ROWS, spark.range(0, ROWS, 1, 3).selectExpr("id % 7 k", "counted(id) c"));
    Dataset<Row> cached = stored("parquet").cache();
    assertCalls(ROWS - 10, cached.where("id >= 10").selectExpr("k", "s", "counted(id) c"));
    assertCalls(0, cached);
    cached.unpersist();
  }

  @Test
  void aUnionIsSampledByTheKeysOfEachSide() {
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    Dataset<Row> parquet = stored("parquet");
    Dataset<Row> union =
        parquet
            .selectExpr("counted(id) c", "id k", "s")
            .union(parquet.where("id >= 0").selectExpr("k", "id + " + ROWS, "s"));
    assertFalse(Sortie.explain(union.orderBy("k")).contains(ONCE));
    assertCalls(ROWS, union);
    List<Integer> sizes = union.orderBy("k").toJavaRDD().glom().map(List::size).collect();
    assertEquals(4, sizes.size());
    sizes.forEach(size -> assertEquals(ROWS / 2.0, size, ROWS / 8.0, sizes::toString));
    assertCalls(ROWS, parquet.union(parquet.selectExpr("id", "int(counted(id))", "s")));
  }

  @Test
  void rangesAreEvenWhenOnlySampledRowsHaveTheirKeysComputed() {
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    Dataset<Row> parquet = stored("parquet");
    for (String key : List.of("md5(s)", "rand(1)", "monotonically_increasing_id()")) {
      Dataset<Row> sorted = parquet.selectExpr("*", key + " c").orderBy("c");
      List<Integer> sizes = sorted.toJavaRDD().glom().map(List::size).collect();
      assertEquals(4, sizes.size());
      sizes.forEach(size -> assertEquals(ROWS / 4.0, size, ROWS / 16.0, key + sizes));
    }
  }

  /** The large partition needs a second, larger sample, which the kept rows give too. */
  @Test
  void rangesAreEvenOverSortedPartitionsOfUnequalSize() {
    set("spark.sql.shuffle.partitions", 4);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    Dataset<Row> sorted =
        spark
            .range(0, 70, 1, 7)
            .union(spark.range(70, ROWS, 1, 1))
            .selectExpr("counted(id) k")
            .orderBy("k");
    List<Integer> sizes = sorted.toJavaRDD().glom().map(List::size).collect();
    assertEquals(ROWS, calls.sum());
    assertEquals(4, sizes.size());
    sizes.forEach(size -> assertEquals(ROWS / 4.0, size, ROWS / 16.0, sizes::toString));
  }
}
