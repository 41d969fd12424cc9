package dev.sortie.it.plans;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sortie.command.internal.verify.Plans;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.LocalFiles;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import dev.sortie.it.fixtures.spark.OtherShuffleStore;
import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The exchange under an encrypting writer that spills, and with unusual input and readers. */
class ShuffleEdgesTest extends OnEachBackend {
  /** Keep inputs tiny: stock Spark's sort then spills too, and takes 3 MB to read each spill. */
  @Override
  protected Map<String, String> startUpSettings() {
    return Map.of(
        "spark.io.encryption.enabled", "true",
        "spark.shuffle.sort.bypassMergeThreshold", "0",
        "spark.shuffle.spill.numElementsForceSpillThreshold", "2");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void filesAreEncryptedAndCleanedUp(boolean portable) throws IOException {
    usePath(portable);
    set("spark.sql.adaptive.enabled", false);
    String secret = "Only 4 Your Eyes, and quite WITHOUT a repeat: zjvkxw?!";
    Answer answer =
        oracle.assertSame(
            "SELECT id, IF(id = 7, '" + secret + "', NULL) FROM range(0, 40, 1, 2) ORDER BY -id",
            SORT,
            EXCHANGE);
    List<File> files = LocalFiles.shuffleData(answer);
    assertEquals(2, files.size());
    for (File file : files) {
      assertFalse(Files.readString(file.toPath(), StandardCharsets.ISO_8859_1).contains(secret));
    }
    assertEquals(
        files.stream().mapToLong(File::length).sum(),
        answer.metric(EXCHANGE, "shuffleBytesWritten"));
    int shuffleId = ((ShuffleExchangeLike) answer.nodes(EXCHANGE).get(0)).shuffleId();
    spark.sparkContext().cleaner().get().doCleanupShuffle(shuffleId, true);
    assertEquals(List.of(), LocalFiles.shuffleData(answer));
  }

  private void usePath(boolean portable) {
    Map<String, String> settings = new HashMap<>(startUpSettings());
    if (portable) {
      settings.put(OtherShuffleStore.SETTING, OtherShuffleStore.class.getName());
    }
    use(settings);
  }

  @Test
  void partitionsThatHoldOnlyTheCiphersHeader() {
    usePath(true);
    oracle.assertSame(() -> spark.range(0, 40, 1, 2).orderBy(col("id").desc()), SORT, EXCHANGE);
  }

  @Test
  void rowsAreFirstReadOnAnotherThread() {
    Dataset<Row> sorted = spark.sql("SELECT id FROM range(0, 40, 1, 2) ORDER BY -id");
    List<Long> ids =
        sorted
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .mapPartitions(
                rows -> {
                  List<Long> read = new ArrayList<>();
                  FutureTask<Void> reading =
                      new FutureTask<>(
                          () -> rows.forEachRemaining(row -> read.add(row.getLong(0))), null);
                  new Thread(reading).start();
                  reading.get();
                  return read.iterator();
                })
            .collect();
    assertEquals(IntStream.range(0, 40).mapToObj(i -> 39L - i).toList(), ids);
    assertEquals(1, Oracle.sorts(sorted.queryExecution().executedPlan()).size());
  }

  /** Spark reads more than 100 columns as rows. */
  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void theSampleOfAWideTableReadsOnlyItsKeys(String format) {
    String[] columns =
        IntStream.range(0, 110)
            .mapToObj(i -> "hash(id, %d) c%d".formatted(i, i))
            .toArray(String[]::new);
    spark.range(40).selectExpr(columns).write().format(format).saveAsTable("wide");
    Answer answer = oracle.assertSame("SELECT * FROM wide ORDER BY c7", SORT, EXCHANGE);
    var scans = Plans.nodes(answer.plan()).stream().filter(FileSourceScanExec.class::isInstance);
    assertEquals(40, Plans.total(scans.toList(), "numOutputRows"));
  }
}
