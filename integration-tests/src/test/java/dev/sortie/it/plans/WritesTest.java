package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.sortie.command.internal.verify.PlanRecorder;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.io.File;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** Sorted writes make the files that stock Spark would. */
class WritesTest extends OnEachBackend {
  private static final String ROWS =
      "(SELECT id, xxhash64(id) k, id % 3 p, 'row ' || id % 1000 s FROM range(0, 200000, 1, 8))";

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "PARTITIONED BY (p) AS SELECT * FROM rows",
        "PARTITIONED BY (p) AS SELECT * FROM rows SORT BY p, s DESC",
        "CLUSTERED BY (s) SORTED BY (k) INTO 3 BUCKETS AS SELECT * FROM rows"
      })
  void writesTheSameRowsToEachFile(String definition) {
    spark.sql("CREATE TEMP VIEW rows AS SELECT * FROM " + ROWS + " WHERE id % 100 = 0");
    oracle.assertSameAnswer(
        () -> {
          spark.sql("DROP TABLE IF EXISTS t");
          SparkPlan plan =
              planOfWrite(() -> spark.sql("CREATE TABLE t USING parquet " + definition));
          String contents =
              "SELECT regexp_replace(_metadata.file_path, '-[0-9a-f]{8}-[-0-9a-f]{27}', ''), _metadata.row_index,"
                  + " * FROM t ORDER BY 1, 2";
          return new Answer(oracle.stock(() -> Answer.collect(spark.sql(contents))).rows(), plan);
        },
        SORT);
  }

  @ParameterizedTest
  @Execution(CONCURRENT)
  @ValueSource(
      strings = {
        "SELECT * FROM %s ORDER BY k",
        "SELECT * FROM %s ORDER BY s",
        "SELECT * FROM (SELECT /*+ REBALANCE(s) */ * FROM %s) SORT BY s",
        "SELECT * FROM (SELECT /*+ REBALANCE(p) */ * FROM %s) SORT BY k",
        "SELECT * FROM (SELECT /*+ REBALANCE(5, s) */ * FROM %s) SORT BY k"
      })
  @Tag("slow")
  void makesFilesOfSparksSize(String query) {
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "400k");
    assertSimilarFiles(() -> spark.sql(query.formatted(ROWS)));
  }

  /** What Spark plans for a V2 table that asks for an ordered distribution and a partition size. */
  @Test
  void keepsARangeRebalanceAndItsAdvisorySize() {
    assertSimilarFiles(
        () -> {
          Sort sort = (Sort) spark.sql(ROWS + " SORT BY k").queryExecution().analyzed();
          List<Expression> order = List.copyOf(CollectionConverters.asJava(sort.order()));
          RebalancePartitions rebalance =
              new RebalancePartitions(
                  CollectionConverters.asScala(order).toList(),
                  sort.child(),
                  Option.empty(),
                  Option.apply(400_000L));
          return org.apache.spark.sql.classic.Dataset.ofRows(
              (org.apache.spark.sql.classic.SparkSession) spark,
              sort.withNewChildInternal(rebalance));
        });
  }

  private record Written(Answer rows, List<Long> fileSizes) {
    long medianSize() {
      return fileSizes.get(fileSizes.size() / 2);
    }
  }

  private void assertSimilarFiles(Supplier<Dataset<Row>> query) {
    set("spark.sql.shuffle.partitions", 100);
    set("spark.sql.adaptive.coalescePartitions.parallelismFirst", false);
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1k");
    Written stock = oracle.stock(() -> write(query.get(), "stock"));
    Written sortie = write(query.get(), "sortie");
    oracle.assertAgree(stock.rows(), sortie.rows(), SORT, EXCHANGE);

    ShuffleExchangeLike theirs = (ShuffleExchangeLike) stock.rows().nodes("Exchange").get(0);
    ShuffleExchangeLike ours = (ShuffleExchangeLike) sortie.rows().nodes(EXCHANGE).get(0);
    assertEquals(theirs.shuffleOrigin(), ours.shuffleOrigin());
    assertEquals(theirs.advisoryPartitionSize(), ours.advisoryPartitionSize());
    assertEquals(theirs.numPartitions(), ours.numPartitions());

    String sizes = "file sizes: " + stock.fileSizes() + " and " + sortie.fileSizes();
    assertTrue(stock.fileSizes().size() >= 4, sizes);
    assertEquals(1, (double) sortie.fileSizes().size() / stock.fileSizes().size(), 0.25, sizes);
    assertEquals(1, (double) sortie.medianSize() / stock.medianSize(), 0.25, sizes);
  }

  private Written write(Dataset<Row> rows, String table) {
    SparkPlan plan = planOfWrite(() -> rows.write().saveAsTable(table));
    Dataset<Row> written = spark.table(table);
    return new Written(
        new Answer(Answer.collect(written.selectExpr("count(*)", "sum(hash(*))")).rows(), plan),
        Stream.of(written.inputFiles())
            .map(file -> new File(URI.create(file)).length())
            .sorted()
            .toList());
  }

  /** The plan that wrote the files, which finishes before the command around it. */
  private SparkPlan planOfWrite(Runnable write) {
    return PlanRecorder.record(spark, write).get(0);
  }
}
