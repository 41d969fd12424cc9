package dev.sortie.it.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.sortie.internal.executor.ExecutorState;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.execution.QueryExecution;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Payload moves through buffers and pages that are reused, so a new copy of it shows as garbage.
 */
class AllocationTest extends OnEachBackend {
  private static final int ROWS = 600_000;

  /** One more copy of the rows would add over 300. */
  private static final int MOST_BYTES_PER_ROW = 200;

  private final Set<byte[]> pages = ConcurrentHashMap.newKeySet();

  /** Empties the pool, and notes each page that comes back to it. */
  @BeforeEach
  void watchPages() throws IllegalAccessException {
    setIdlePages(
        new ArrayDeque<>() {
          @Override
          public void push(WeakReference<byte[]> page) {
            pages.add(page.get());
            super.push(page);
          }
        });
  }

  @AfterEach
  void forgetPages() throws IllegalAccessException {
    setIdlePages(new ArrayDeque<>());
  }

  private static void setIdlePages(Deque<WeakReference<byte[]>> idle)
      throws IllegalAccessException {
    FieldUtils.writeField(ExecutorState.get().engine().pages(), "idle", idle, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY", "CLUSTER BY", "SORT BY"})
  void wideRowsMakeLittleGarbage(String sort) {
    set("spark.sortie.evaluateOnce", false);
    spark
        .range(0, ROWS, 1, 2)
        .selectExpr(
            "xxhash64(id) k",
            "sha2(string(id), 512) hash",
            "repeat(concat('kind ', id % 9), 12) kind",
            "concat('https://example.com/a/long/path/to/the/item/', id) url",
            "array(id, id) nested")
        .localCheckpoint()
        .createOrReplaceTempView("wide");
    // Spark makes garbage as it reads the table, which it does twice for the bounds of ranges.
    long reading =
        garbageOf(spark.table("wide").queryExecution()) * (sort.equals("ORDER BY") ? 2 : 1);
    QueryExecution query = spark.sql("SELECT * FROM wide " + sort + " k").queryExecution();
    long perRow = (garbageOf(query) - reading) / ROWS;
    assertEquals(1, Oracle.sorts(query.executedPlan()).size());
    assertTrue(perRow > 0 && perRow < MOST_BYTES_PER_ROW, perRow + " bytes a row");
  }

  private long garbageOf(QueryExecution query) {
    long before = allocatedByTasks();
    assertEquals(ROWS, query.toRdd().count());
    return allocatedByTasks() - before;
  }

  /** Leaves out pooled pages, which later queries reuse. */
  private long allocatedByTasks() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("Executor task launch worker"))
            .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
            .sum()
        - pages.stream().mapToLong(page -> page.length).sum();
  }
}
