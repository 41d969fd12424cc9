package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.ToLongFunction;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Spark's own task metrics, which its stage page and its event log show. */
@Tag("every-spark")
class TaskMetricsTest {
  private static final int ROWS = 400_000;
  private static final long ROW_BYTES = 2 * Long.BYTES;

  private final SparkSession spark = LocalSpark.underStrictKryo();
  private final List<TaskMetrics> tasks = new CopyOnWriteArrayList<>();
  private final SparkListener listener =
      new SparkListener() {
        @Override
        public void onTaskEnd(SparkListenerTaskEnd event) {
          tasks.add(event.taskMetrics());
        }
      };

  @BeforeEach
  void listen() throws TimeoutException {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sortie.maxRunRows", ROWS / 10);
    spark.sparkContext().listenerBus().waitUntilEmpty(60_000);
    spark.sparkContext().addSparkListener(listener);
  }

  @AfterEach
  void stopListening() {
    spark.sparkContext().removeSparkListener(listener);
  }

  @Test
  void theShufflesBytesAreThoseOfItsFiles() throws TimeoutException {
    List<File> older = shuffleFiles();
    Dataset<Row> sorted = randomRows(3).orderBy("k");
    assertEquals(ROWS, sorted.queryExecution().toRdd().count());
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(sorted));

    long onDisk =
        shuffleFiles().stream().filter(file -> !older.contains(file)).mapToLong(File::length).sum();
    assertTrue(onDisk >= ROWS * ROW_BYTES);
    assertEquals(onDisk, total(task -> task.shuffleWriteMetrics().bytesWritten()));
    assertEquals(onDisk, total(task -> task.shuffleReadMetrics().totalBytesRead()));
    assertEquals(ROWS, total(task -> task.shuffleWriteMetrics().recordsWritten()));
    assertEquals(ROWS, total(task -> task.shuffleReadMetrics().recordsRead()));
    assertEquals(0, total(task -> task.memoryBytesSpilled() + task.diskBytesSpilled()));
  }

  @Test
  void aSortReportsWhatItHeldAndWhatItSpilled() throws TimeoutException {
    Dataset<Row> sorted = randomRows(1).sortWithinPartitions("k");
    assertEquals(List.of(Operators.SORT), Operators.of(sorted));
    assertEquals(ROWS, sorted.queryExecution().toRdd().count());
    assertTrue(total(TaskMetrics::peakExecutionMemory) >= ROWS * ROW_BYTES);

    assertEquals(ROWS, sorted.javaRDD().mapPartitions(TaskMetricsTest::starved).count());
    // Random bits do not compress. A row spills in its sorted run, and may as input too.
    for (long spilled :
        List.of(total(TaskMetrics::memoryBytesSpilled), total(TaskMetrics::diskBytesSpilled))) {
      double copies = (double) spilled / (ROWS * ROW_BYTES);
      assertTrue(copies > 0.8 && copies < 2.1, copies + " copies of the rows");
    }
  }

  private Dataset<Row> randomRows(int partitions) {
    return spark.range(0, ROWS, 1, partitions).selectExpr("xxhash64(id) k", "xxhash64(id, 1) v");
  }

  /** Holds all of the task's memory while the sort reads its input. */
  private static Iterator<Row> starved(Iterator<Row> rows) {
    MemoryConsumer rival =
        new MemoryConsumer(TaskContext.get().taskMemoryManager(), 1, MemoryMode.ON_HEAP) {
          @Override
          public long spill(long bytes, MemoryConsumer trigger) {
            return 0;
          }
        };
    long held = rival.acquireMemory(Runtime.getRuntime().maxMemory());
    assertTrue(rows.hasNext());
    rival.freeMemory(held);
    return rows;
  }

  private static List<File> shuffleFiles() {
    return Operators.<File>sequence(SparkEnv.get().blockManager().diskBlockManager(), "getAllFiles")
        .stream()
        .filter(file -> file.getName().endsWith(".data"))
        .toList();
  }

  private long total(ToLongFunction<TaskMetrics> metric) throws TimeoutException {
    spark.sparkContext().listenerBus().waitUntilEmpty(60_000);
    return tasks.stream().mapToLong(metric).sum();
  }
}
