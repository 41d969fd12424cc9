package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.internal.bypass.WideScan;
import dev.sortie.it.fixtures.data.MemoryTable;
import dev.sortie.it.fixtures.data.RandomData;
import dev.sortie.it.fixtures.data.Types;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF0;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters and projections over a columnar scan, whose other columns never become rows. */
class ColumnBypassTest extends OnEachBackend {
  private static final int ROWS = 900;

  @TempDir Path folder;

  /** Counts the calls of {@code watched()} that the bypass made. */
  private LongAccumulator bypassed;

  @BeforeEach
  void watch() {
    LongAccumulator calls = spark.sparkContext().longAccumulator();
    bypassed = calls;
    UDF0<Boolean> watched =
        () -> {
          if (StackWalker.getInstance()
              .walk(frames -> frames.anyMatch(f -> f.getClassName().endsWith(".BypassCursor")))) {
            calls.add(1);
          }
          return true;
        };
    spark
        .udf()
        .register("watched", functions.udf(watched, DataTypes.BooleanType).asNondeterministic());
  }

  private void write(String format) {
    set("spark.sql.%s.columnarReaderBatchSize".formatted(format), 100);
    String path = folder.resolve("t").toString();
    spark
        .sql(
            "SELECT id, id % 2 p, nullif('few ' || id % 5, 'few 0') few, md5(string(id)) many,"
                + " decimal(id) / 8 amount, named_struct('a', nullif(id % 3, 0), 'b', array(id)) s"
                + " FROM range(0, 900, 1, 1)")
        .write()
        .partitionBy("p")
        .format(format)
        .save(path);
    spark.read().format(format).load(path).createOrReplaceTempView("t");
  }

  private Answer assertBypassed(String sql, String... operators) {
    bypassed.reset();
    Answer answer = oracle.assertSame(sql, operators);
    assertTrue(bypassed.sum() > 0, sql);
    return answer;
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(strings = {"parquet", "orc"})
  void readsTheVectorsOfAScanWithTooManyFields(String format) {
    write(format);
    set("spark.sql.codegen.maxFields", 3);
    Answer answer = oracle.assertSame("SELECT * FROM t WHERE p = 1 ORDER BY many", SORT, EXCHANGE);
    String scan = "Scan " + format + " ";
    assertEquals(ROWS / 2, answer.metric(scan, "numOutputRows"));
    assertEquals(1, answer.metric(scan, "numFiles"));

    Dataset<Row> sorted = spark.sql("SELECT * FROM t SORT BY few, s");
    oracle.assertSame("SELECT * FROM t SORT BY few, s", SORT);
    SparkPlan files = sorted.queryExecution().sparkPlan().collectLeaves().head();
    assertFalse(files.supportsColumnar());
    assertTrue(WideScan.of(files).isPresent());
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(strings = {"parquet", "orc"})
  void keepsAllSomeOrNoneOfABatch(String format) {
    write(format);
    String kept = "FROM t WHERE watched() AND (id < 250 OR id = 410 OR id > 650 AND id % 7 > 1)";
    assertBypassed("SELECT *, upper(few), rand(1) " + kept + " ORDER BY many", SORT, EXCHANGE);
    assertBypassed("SELECT many a, few, many b, s " + kept + " SORT BY few, s, -id", SORT);
    assertBypassed("SELECT * " + kept + " ORDER BY many LIMIT 20", Oracle.TOP_K);
  }

  @Test
  void passesOnAndComputesEveryPlainType() {
    StructType schema = new StructType();
    List<String> columns = new ArrayList<>(List.of("*"));
    for (DataType type : Types.ORDERABLE) {
      if (!(type instanceof NullType || type instanceof UserDefinedType)) {
        columns.add("IF(k %% 5 = 0, NULL, c%d)".formatted(schema.size()));
        schema = schema.add("c" + schema.size(), type);
      }
    }
    StructType all =
        schema.add("k", "int").add("m", "map<int, string>").add("n", "struct<a: date>");
    RandomData data = new RandomData(new Random(1));
    MemoryTable.of(spark, all, Stream.generate(() -> data.rows(all, 150)).limit(2).toList(), 64)
        .createOrReplaceTempView("t");
    assertBypassed(
        "SELECT %s FROM t WHERE watched() AND hash(k) %% 3 <> 0 SORT BY k"
            .formatted(String.join(", ", columns)),
        SORT);
  }

  @Test
  void cutsABatchWhoseComputedTextsAreLong() {
    write("parquet");
    assertBypassed(
        "SELECT id, few, repeat(many, 1000) FROM t WHERE watched() AND id < 300 SORT BY -id", SORT);
  }

  @Test
  void holdsWhereSparkGivesUpItsGeneratedCode() {
    write("parquet");
    set("spark.sql.codegen.hugeMethodLimit", 1);
    assertBypassed("SELECT *, -id FROM t WHERE watched() AND id % 3 > 0 SORT BY many", SORT);
  }

  /** Spark interprets a lambda, and so generates code only for the operators around its own. */
  @Test
  void holdsAcrossInterpretedOperators() {
    write("parquet");
    String lambda = "aggregate(s.b, 1L, (sum, x) -> sum + x)";
    assertBypassed(
        "SELECT *, %s FROM t WHERE watched() AND id %% 3 > 0 ORDER BY many".formatted(lambda),
        EXCHANGE);
    Answer answer =
        assertBypassed(
            "SELECT many a, few, s, p, amount, -r FROM (SELECT *, rand(1) r, id b FROM t WHERE watched())"
                + " WHERE %s %% 4 > 0 AND r + b > 0 SORT BY a".formatted(lambda),
            SORT);
    assertEquals(ROWS * 3 / 4, answer.metric("Filter", "numOutputRows") % ROWS);
  }

  @Test
  void thePlansNodesCountTheirRows() {
    write("parquet");
    Answer answer = assertBypassed("SELECT * FROM t WHERE watched() AND id % 3 > 0 SORT BY many");
    assertEquals(ROWS, answer.metric("ColumnarToRow", "numOutputRows"));
    assertEquals(ROWS * 2 / 3, answer.metric("Filter", "numOutputRows"));
  }

  @Test
  void aStageThatOnlyPicksColumnsRunsNoCode() {
    write("parquet");
    Answer answer = oracle.assertSame("SELECT s, many m, p, id, many FROM t SORT BY m", SORT);
    assertEquals(ROWS, answer.metric("ColumnarToRow", "numOutputRows"));
    assertEquals(10, answer.metric("ColumnarToRow", "numInputBatches"));
    assertTrue(answer.nodes("WholeStageCodegen (1)").get(0).longMetric("pipelineTime").isZero());
  }

  @Test
  void theErrorIsThatOfTheEarliestRow() {
    write("parquet");
    String sql =
        "SELECT * FROM t WHERE p = 0 AND int(IF(id = 40, many, '1')) = 1 SORT BY 1 / (id - 20)";
    for (Exception error :
        List.of(
            oracle.stock(() -> assertThrows(Exception.class, spark.sql(sql)::collectAsList)),
            assertThrows(Exception.class, spark.sql(sql)::collectAsList))) {
      assertTrue(Oracle.conditions(error).contains("DIVIDE_BY_ZERO"), error::toString);
    }
  }
}
