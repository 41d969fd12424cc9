package dev.sortie.it.memory;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import dev.sortie.internal.executor.ExecutorState;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.lang.management.ManagementFactory;
import org.apache.spark.sql.execution.QueryExecution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Payload moves through buffers and pages that are reused, so a new copy of it shows as garbage.
 */
class AllocationTest extends OnEachBackend {
  private static final int ROWS = 600_000;

  /** One more copy of the rows would add over 300. */
  private static final int MOST_BYTES_PER_ROW = 200;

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

  private static long garbageOf(QueryExecution query) {
    long before = allocatedByTasks();
    assertEquals(ROWS, query.toRdd().count());
    return allocatedByTasks() - before;
  }

  /** Leaves out pooled pages, which any collection may take between two queries. */
  private static long allocatedByTasks() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    return Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().startsWith("Executor task launch worker"))
            .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.getId()))
            .sum()
        - ExecutorState.get().engine().pages().madeBytes();
  }
}
