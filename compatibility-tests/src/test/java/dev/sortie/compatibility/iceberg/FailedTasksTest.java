package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.sortie.compatibility.parquet.WatchedFileSystem;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Attempts that do not commit, each after it has finished some files and begun another. */
@Order(3)
class FailedTasksTest extends OneTable {
  /** Of each partition's first attempt, or of all. */
  private interface Mishap {
    void strike(TaskContext task) throws IOException;
  }

  private volatile boolean closingFails;
  private final AtomicInteger struck = new AtomicInteger();

  @BeforeEach
  void createRollingTable() throws Exception {
    createOrdered(
        "write.target-file-size-bytes", "1", "write.parquet.row-group-size-bytes", "9000");
    WatchedFileSystem.OPEN_FILES.clear();
    struck.set(0);
    closingFails = false;
  }

  /** Strikes once in an attempt, when it has written so many bytes. */
  private void strikeAt(int bytes, int attempts, Mishap mishap) {
    Map<Long, Integer> written = new ConcurrentHashMap<>();
    WatchedFileSystem.watcher =
        new WatchedFileSystem.Watcher() {
          @Override
          public void closing() throws IOException {
            if (closingFails && TaskContext.get().isFailed()) {
              throw new IOException("The store is gone");
            }
          }

          @Override
          public void writing(int more) throws IOException {
            TaskContext task = TaskContext.get();
            int after = written.merge(task.taskAttemptId(), more, Integer::sum);
            if (task.attemptNumber() < attempts && after >= bytes && after - more < bytes) {
              struck.incrementAndGet();
              mishap.strike(task);
            }
          }
        };
  }

  private static void fillDisk(TaskContext task) throws IOException {
    throw new IOException("No space left on device");
  }

  private void assertOnlyTheRetriesAreLeft() throws Exception {
    rows().writeTo(TABLE).append();
    warehouse.tasks.awaitIdle(spark.sparkContext());
    assertEquals(2, struck.get());
    assertHoldsTheRows();
    assertEquals(Set.of(true), writers());
    assertEquals(
        warehouse.read("SELECT file_path FROM " + TABLE + ".files").stream()
            .map(Warehouse::pathOf)
            .collect(Collectors.toSet()),
        warehouse.filesOnDisk("t"));
  }

  @Test
  void aFailedAttemptLeavesNothing() throws Exception {
    strikeAt(35_000, 1, FailedTasksTest::fillDisk);
    assertOnlyTheRetriesAreLeft();
  }

  /** As Spark kills the slower of a task and its speculated copy. */
  @Test
  void aKilledAttemptLeavesNothing() throws Exception {
    strikeAt(
        35_000,
        1,
        task -> {
          spark
              .sparkContext()
              .killTaskAttempt(task.taskAttemptId(), false, "another attempt succeeded");
          while (!task.isInterrupted()) {
            LockSupport.parkNanos(1_000_000);
          }
          task.killTaskIfInterrupted();
        });
    assertOnlyTheRetriesAreLeft();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anAttemptWhoseRowsFailLeavesNothing(boolean alsoFailsToClose) throws Exception {
    closingFails = alsoFailsToClose;
    strikeAt(0, 0, task -> {});
    Dataset<Row> rows =
        rows()
            .sortWithinPartitions(functions.desc("id"))
            .withColumn(
                "s",
                functions
                    .udf((UDF1<Long, String>) FailedTasksTest::failLate, DataTypes.StringType)
                    .asNondeterministic()
                    .apply(functions.col("id")));
    spark.sql("ALTER TABLE " + TABLE + " WRITE UNORDERED");
    rows.writeTo(TABLE).append();
    assertEquals(Set.of(true), writers());
    assertEquals(
        List.of(RowFactory.create((long) ROWS, "1")),
        warehouse.read("SELECT count(*), min(s) FROM " + TABLE));
    assertEquals(ROWS / 1000, warehouse.filesOnDisk("t").size());
    assertEquals(Set.of(), WatchedFileSystem.OPEN_FILES);
  }

  private static String failLate(long id) {
    int attempt = TaskContext.get().attemptNumber();
    if (attempt == 0 && id % (ROWS / 2) == 1500) {
      throw new IllegalStateException("a bad row");
    }
    return String.valueOf(attempt);
  }

  @Test
  void aFailedJobLeavesNothingAndNamesItsCause() throws Exception {
    strikeAt(35_000, 2, FailedTasksTest::fillDisk);
    Exception failure = assertThrows(Exception.class, () -> rows().writeTo(TABLE).append());
    assertEquals(
        "IOException: No space left on device", ExceptionUtils.getRootCauseMessage(failure));
    warehouse.tasks.awaitIdle(spark.sparkContext());
    assertEquals(List.of(), warehouse.read("SELECT * FROM " + TABLE + ".snapshots"));
    assertEquals(Set.of(), warehouse.filesOnDisk("t"));
  }
}
