package dev.sortie.it.memory;

import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static dev.sortie.it.fixtures.oracle.Oracle.TOP_K;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.concat;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.lit;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.it.fixtures.faults.MemoryHog;
import dev.sortie.it.fixtures.faults.Tripwire;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.CapturedLog;
import dev.sortie.it.fixtures.spark.EmbeddedSpark;
import dev.sortie.it.fixtures.spark.LocalFiles;
import dev.sortie.it.fixtures.spark.TightMemory;
import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.spark.SparkEnv;
import org.apache.spark.memory.UnifiedMemoryManager;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Input that is larger than memory, alone and beside other operators that want that memory. */
class SpillTest extends TightMemory {
  private static final String SECRET = "q7Zx2Lw9Vb4Kj8Rt";

  @Test
  void aPartitionLargerThanMemoryStaysStable() {
    set("spark.sql.shuffle.partitions", 2);
    assertSpilled(oracle.assertStableOrderBy(large(4).union(large(3)), col("k").desc()));
    assertEquals(List.of(), LocalFiles.spills());
  }

  /** A computed key makes rows of the blocks first. */
  @ParameterizedTest
  @ValueSource(strings = {"k % 7", "hash(k) % 7"})
  void aReducerThatOutgrowsMemoryKeepsTheTiesOfAComputedKey(String key) {
    set("spark.sql.shuffle.partitions", 1);
    assertSpilled(oracle.assertStableOrderBy(large(4), expr(key), expr("string(k % 3)")));
  }

  /** Two groups of ties, each larger than memory. */
  @Test
  void laterKeysSpillNoRowAgain() {
    Dataset<Row> input = large(1);
    long ofRows = 96 * LARGE_ROWS;
    Column[] keys = {expr("k < 0"), expr("array(k % 100)"), expr("lower(s)")};
    Answer answer =
        oracle.assertSameAnswer(() -> Answer.fingerprint(input.sortWithinPartitions(keys)), SORT);
    assertSpilled(answer);
    long spilled = answer.metric(SORT, "spillSize");
    assertTrue(spilled < ofRows, spilled + " bytes, against " + ofRows);
  }

  @Test
  void rowsWaitInSparksOffHeapPoolAndSpillOnlyBeyondIt() {
    for (int mib : List.of(1024, 8)) {
      Map<String, String> settings = startUpSettings();
      settings.put("spark.memory.offHeap.enabled", "true");
      settings.put("spark.memory.offHeap.size", mib + "m");
      settings.put("spark.buffer.pageSize", "1m");
      use(settings);
      set("spark.sql.shuffle.partitions", 1);
      Answer answer = oracle.assertStableOrderBy(large(2), col("k"));
      assertTrue(answer.metric(SORT, "peakOffHeapBytes") > 0);
      // A task that could fill the heap's pool could make another wait there for ever.
      long heapPool = ((UnifiedMemoryManager) SparkEnv.get().memoryManager()).maxHeapMemory();
      assertTrue(
          answer.metric(SORT, "peakHeapBytes") < heapPool / 2,
          answer.metric(SORT, "peakHeapBytes") + " of " + heapPool);
      assertEquals(mib == 8, answer.metric(SORT, "spillSize") > 0);
    }
  }

  @Test
  void thousandsOfRunsMergeInBoundedMemory() {
    set("spark.sortie.maxRunRows", 200);
    Answer answer = Answer.fingerprint(large(1).sortWithinPartitions("k"));
    assertSpilled(oracle.assertAgree(stockOrder(large(1)), answer, SORT));
    assertTrue(answer.metric(SORT, "runs") >= LARGE_ROWS / 200);
  }

  @Test
  void aGroupOfTiesLargerThanMemoryIsOrderedByALaterKey() {
    Column[] keys = {col("k").gt(100), col("k").cast("string")};
    Answer expected = oracle.stock(() -> Answer.fingerprint(Oracle.stableOrder(large(1), keys)));
    assertSpilled(
        oracle.assertAgree(
            expected, Answer.fingerprint(large(1).sortWithinPartitions(keys)), SORT));
    assertEquals(List.of(), LocalFiles.spills());
  }

  @Test
  void twoStackedWindows() {
    set("spark.sql.shuffle.partitions", 1);
    large(3).createOrReplaceTempView("t");
    String sql =
        "SELECT *, row_number() OVER (PARTITION BY k ORDER BY s, id),"
            + " lag(k) OVER (PARTITION BY k ORDER BY id DESC) FROM t";
    Answer answer = oracle.assertSameAnswer(() -> Answer.fingerprint(spark.sql(sql)));
    assertEquals(2, answer.nodes(SORT).size());
    assertSpilled(answer);
  }

  @Test
  void twoSortsUnderAMergeJoin() {
    set("spark.sql.shuffle.partitions", 1);
    assertSpilled(
        oracle.assertSameAnswer(
            () -> Answer.fingerprint(large(3).hint("merge").join(large(2).drop("k"), "id")),
            "SortMergeJoin"));
  }

  @Test
  void spillsWhenAskedWhileItsOutputIsRead() {
    set("spark.sortie.maxRunRows", 10_000);
    Dataset<Row> fits = large(1).where("id < 120000");
    Dataset<Row> sorted = fits.sortWithinPartitions("k");
    assertEquals(0, Answer.fingerprint(sorted).metric(SORT, "spillSize"));
    Column id = Tripwire.idThatCalls(sorted.first().getLong(0), MemoryHog::takeEverything);
    assertSpilled(
        oracle.assertAgree(stockOrder(fits), Answer.fingerprint(sorted.withColumn("id", id))));
  }

  @Test
  void makesAnotherOperatorSpill() {
    Column id = Tripwire.idThatCalls(0, MemoryHog::takeEverything);
    Answer answer = Answer.fingerprint(large(1).withColumn("id", id).sortWithinPartitions("k"));
    oracle.assertAgree(stockOrder(large(1)), answer, SORT);
    assertTrue(MemoryHog.SPILLED.get() > 0);
  }

  @Test
  void betweenAnAggregateAndAWindowThatSpill() {
    large(1).createOrReplaceTempView("t");
    String sql =
        "SELECT *, sum(n) OVER (ORDER BY s ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
            + " FROM (SELECT s, sum(k) n FROM t GROUP BY s)";
    assertSpilled(
        oracle.assertSameAnswer(
            () -> Answer.fingerprint(spark.sql(sql)), SORT, "HashAggregate", Oracle.WINDOW));
  }

  /** By descending id, every row beats all those before it. */
  @ParameterizedTest
  @ValueSource(strings = {"s", "id DESC", "k < 0, reverse(s)"})
  void topKHoldsLittleOfALargeInput(String order) {
    large(1).createOrReplaceTempView("t");
    Answer answer = oracle.assertSame("SELECT * FROM t ORDER BY " + order + " LIMIT 100", TOP_K);
    assertEquals(0, answer.metric(TOP_K, "spillSize"));
  }

  @Test
  void aSortThatMoreNativeMemoryWouldHardlyHelpDrawsNoAdvice() {
    EmbeddedSpark.stop();
    try (CapturedLog log = new CapturedLog()) {
      use(startUpSettings());
      Answer.fingerprint(large(2).sortWithinPartitions("k"));
      assertEquals(List.of(), log.warnings());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void filesAreEncryptedWhenSparksAre(boolean encrypted) throws IOException {
    Map<String, String> settings = startUpSettings();
    if (encrypted) {
      settings.put("spark.io.encryption.enabled", "true");
    }
    use(settings);
    set("spark.sql.shuffle.partitions", 1);
    Dataset<Row> input = large(2).withColumn("secret", concat(lit(SECRET), col("id")));
    Answer shuffled = oracle.assertStableOrderBy(input, col("k"));
    assertSpilled(shuffled);
    try {
      assertSecretShows(!encrypted, LocalFiles.shuffleData(shuffled));
    } finally {
      Reference.reachabilityFence(shuffled);
    }
    assertSpillsShowSecret(!encrypted, input);

    // The codec is skipped for rows that it cannot shrink, and the cipher must not be.
    byte[] noise = new byte[200_000];
    new Random(1).nextBytes(noise);
    System.arraycopy(SECRET.getBytes(ISO_8859_1), 0, noise, 0, SECRET.length());
    Dataset<Row> noisy = large(1).where("id < 400").withColumn("secret", lit(noise));
    assertSpilled(
        oracle.assertAgree(
            stockOrder(noisy), Answer.fingerprint(noisy.sortWithinPartitions("k")), SORT));
    assertSpillsShowSecret(!encrypted, noisy);
  }

  /** The files are read while the sort's first row is out, and its task still holds them. */
  private static void assertSpillsShowSecret(boolean expected, Dataset<Row> input) {
    input
        .sortWithinPartitions("k")
        .coalesce(1)
        .toJavaRDD()
        .foreachPartition(
            rows -> {
              rows.next();
              assertSecretShows(expected, LocalFiles.spills());
            });
  }

  private static void assertSecretShows(boolean expected, List<File> files) throws IOException {
    assertFalse(files.isEmpty(), "no files to look in");
    boolean shows = false;
    for (File file : files) {
      shows |= Files.readString(file.toPath(), ISO_8859_1).contains(SECRET);
    }
    assertEquals(expected, shows);
  }
}
