package dev.sortie.it.deployment;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.CapturedLog;
import dev.sortie.it.fixtures.spark.EmbeddedSpark;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sparks that are set up in other ways. */
class SettingsTest extends OnEachBackend {
  private static final String QUERY = "SELECT id FROM range(5000) ORDER BY hash(id), id";

  /** Stands for a shuffle manager from elsewhere. */
  public static final class OtherShuffleManager extends SortShuffleManager {
    public OtherShuffleManager(SparkConf conf) {
      super(conf);
    }
  }

  @Test
  void worksInARestartedContextAndNamesItsBackEndOnce() {
    String first = spark.sparkContext().applicationId();
    oracle.assertSame(QUERY, Oracle.SORT, Oracle.EXCHANGE);
    EmbeddedSpark.stop();
    try (CapturedLog log = new CapturedLog()) {
      use(Map.of());
      assertNotEquals(first, spark.sparkContext().applicationId());
      oracle.assertSame(QUERY, Oracle.SORT, Oracle.EXCHANGE);
      oracle.assertSame(QUERY, Oracle.SORT, Oracle.EXCHANGE);
      // The line comes from the warm-up's thread, which stopping waits for.
      EmbeddedSpark.stop();
      assertEquals(1, log.lines("Sortie back end: ").size());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"enabled", "backend", "onFallback", "maxRunRows"})
  void aBadValueFailsTheNextSortAndCanBeReset(String name) {
    String key = "spark.sortie." + name;
    spark.sql("SET " + key + "=off").collectAsList();
    String message =
        assertThrows(Exception.class, () -> spark.sql(QUERY).collectAsList()).getMessage();
    assertTrue(message.contains(key), message);
    spark.sql("RESET " + key).collectAsList();
    oracle.assertSame(QUERY, Oracle.SORT, Oracle.EXCHANGE);
  }

  @Test
  void keepsSparksExchangeUnderAnUntestedShuffleManager() {
    try (CapturedLog log = new CapturedLog()) {
      use(Map.of("spark.shuffle.manager", OtherShuffleManager.class.getName()));
      for (boolean adaptive : List.of(true, false)) {
        set("spark.sql.adaptive.enabled", adaptive);
        Answer answer = oracle.assertSame(QUERY, Oracle.SORT, "Exchange");
        assertEquals(List.of(), answer.nodes(Oracle.EXCHANGE));
      }
      assertEquals(1, log.lines("OtherShuffleManager").size());
      assertEquals(1, log.lines("So that part of query ").size());
    }
  }

  @Test
  void aSortOfModestSizeInDefaultMemoryLogsNoWarning() {
    EmbeddedSpark.stop();
    try (CapturedLog log = new CapturedLog()) {
      use(Map.of());
      Answer.fingerprint(
          spark.sql("SELECT id, md5(string(id)) s FROM range(0, 600000, 1, 1) SORT BY s"));
      EmbeddedSpark.stop();
      assertEquals(1, log.lines("Sortie back end: ").size());
      assertEquals(List.of(), log.warnings());
    }
  }

  @Test
  void aWriteThatKeepsSparksWriterIsNoCauseForAWarning(@TempDir Path folder) {
    try (CapturedLog log = new CapturedLog()) {
      // The log has each reason once for a JVM.
      String key = "parquet.key" + folder.getFileName();
      spark.sql(QUERY).write().option(key, 1).parquet(folder + "/rows");
      List<String> told = log.lines("leaves a Parquet write");
      assertEquals(1, told.size());
      assertTrue(told.get(0).matches(".*first in query \\d+."), told::toString);
      assertEquals(List.of(), log.warnings());
    }
  }

  @Test
  void warnsWhenTheTasksGpuAmountLeavesCoresIdle() {
    try (CapturedLog log = new CapturedLog()) {
      use(
          Map.of(
              "spark.master", "local[4]",
              "spark.executor.resource.gpu.amount", "1",
              "spark.task.resource.gpu.amount", "0.5"));
      assertEquals(1, log.lines("set it to 0.25 or less").size());
    }
  }

  /** Above its threshold of partitions, Spark moves serialized blocks without reading them. */
  @Test
  void worksWithKryoOffHeapMemoryZstdAndRelocatedBlocks() {
    use(
        Map.of(
            "spark.serializer", "org.apache.spark.serializer.KryoSerializer",
            "spark.kryo.registrationRequired", "true",
            "spark.memory.offHeap.enabled", "true",
            "spark.memory.offHeap.size", "256m",
            "spark.io.compression.codec", "zstd",
            "spark.shuffle.sort.bypassMergeThreshold", "0"));
    set("spark.sortie.maxRunRows", 1000);
    oracle.assertSame(QUERY, Oracle.SORT, Oracle.EXCHANGE);
    oracle.assertSame(QUERY + " LIMIT 9", Oracle.TOP_K);
  }
}
