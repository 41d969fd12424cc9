package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.sortie.Sortie;
import dev.sortie.internal.compat.Feature;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sparks that have a feature, but under other names than those that Sortie reaches it by. */
class AlteredMembersTest {
  /** The parts that the probe turns off. */
  public static final class RefusedParts implements Callable<List<String>> {
    @Override
    public List<String> call() {
      return Stream.of(Feature.values())
          .filter(part -> part.refusal().isPresent())
          .map(Feature::name)
          .toList();
    }
  }

  @Test
  @Tag("every-spark")
  @Tag("oldest-spark")
  void aFeatureThatThisSparkNeverHadIsNoMisfit() {
    assertEquals(List.of(), new RefusedParts().call());
  }

  @ParameterizedTest
  @Tag("altered-spark")
  @ValueSource(strings = {"shuffleChecksumMismatchFullRetryEnabled", "triggerFuture$", "dataSize"})
  void theExchangeIsLeftToSpark(String name) throws Exception {
    assertEquals(
        List.of("EXCHANGE", "RDD", "DISPLAY", "DELTA", "SPREAD_NULLS", "AGGREGATES"),
        RenamingLoader.run(RefusedParts.class, name));
    assertWarned("leaves exchanges", name);
  }

  @Test
  @Tag("every-spark")
  void theNewestFeaturesAreLeftToSpark() throws Exception {
    assumeTrue(Utils.classIsLoadable("org.apache.spark.unsafe.types.TimestampNanosVal"));
    assertEquals(
        List.of("SPREAD_NULLS", "NANO_TIMESTAMPS"),
        RenamingLoader.run(RefusedParts.class, "NullAwareHashPartitioning", "nanosWithinMicro"));
  }

  @Test
  @Tag("table-formats")
  void aZOrderIsLeftToDelta() throws Exception {
    assertEquals(List.of("DELTA"), RenamingLoader.run(RefusedParts.class, "PartitionerExpr"));
  }

  @Test
  @Tag("table-formats")
  void writesAreLeftToIceberg() throws Exception {
    assertEquals(
        List.of("ICEBERG"), RenamingLoader.run(RefusedParts.class, "ensureWriterInitialized"));
  }

  @Test
  @Tag("altered-spark")
  void scansAreNotCopied() throws Exception {
    assertEquals(
        List.of("PLAN_COPIES", "WIDE_SCANS"), RenamingLoader.run(RefusedParts.class, "attributes"));
    assertWarned("reads all of a scan's columns", "attributes");
  }

  @Test
  @Tag("altered-spark")
  void queriesGiveSparksRowsWithoutThePartsThatAreOff() throws Exception {
    RenamingLoader.run(Queries.class, "collationId", "closeIfFreeable", "partitioningColumns");
    assertWarned("leaves collated keys to Spark", "collationId");
    assertWarned("reads columnar sources as rows", "ColumnarBatch");
  }

  public static final class Queries implements Callable<Void> {
    @Override
    public Void call() {
      SparkSession spark = LocalSpark.start(new SparkConf());
      try {
        String folder = LocalSpark.temporaryFolder().resolve("letters").toString();
        spark.sql("VALUES ('B', 1), ('a', 2), ('C', 3) AS t(s, n)").write().parquet(folder);
        spark.read().parquet(folder).createOrReplaceTempView("t");

        Dataset<Row> collated = spark.sql("SELECT s FROM t ORDER BY s COLLATE UTF8_LCASE");
        assertEquals("[[a], [B], [C]]", collated.collectAsList().toString());
        assertEquals(List.of("Sort", "Exchange"), Operators.of(collated));

        for (String filter : List.of("", "WHERE n > 0")) {
          Dataset<Row> plain = spark.sql("SELECT * FROM t " + filter + " ORDER BY s");
          assertEquals("[[B,1], [C,3], [a,2]]", plain.collectAsList().toString());
          assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(plain));
          String ran = plain.queryExecution().executedPlan().toString();
          assertTrue(ran.contains("ColumnarToRow"), ran);
        }

        String told = Sortie.explain(collated.write().partitionBy("s"));
        assertTrue(told.matches("Sortie cannot explain this, .*partitioningColumns.*"), told);
        return null;
      } finally {
        spark.stop();
      }
    }
  }

  private static void assertWarned(String consequence, String cause) throws Exception {
    List<String> warnings = LocalSpark.warnings(consequence);
    assertTrue(warnings.stream().anyMatch(line -> line.contains(cause)), warnings::toString);
  }
}
