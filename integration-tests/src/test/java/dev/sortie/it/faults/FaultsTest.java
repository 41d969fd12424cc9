package dev.sortie.it.faults;

import static dev.sortie.it.fixtures.oracle.Oracle.EXCHANGE;
import static dev.sortie.it.fixtures.oracle.Oracle.SORT;
import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.internal.executor.ExecutorState;
import dev.sortie.it.fixtures.faults.Damage;
import dev.sortie.it.fixtures.faults.MemoryHog;
import dev.sortie.it.fixtures.faults.Tripwire;
import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.LocalFiles;
import dev.sortie.it.fixtures.spark.TightMemory;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkException;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Failed, cancelled and abandoned tasks, and damaged files: the right rows or an error, no leak.
 */
@Timeout(180)
class FaultsTest extends TightMemory {
  private static final AtomicInteger FAILURES = new AtomicInteger();
  private static final Queue<Thread> FEEDERS = new ConcurrentLinkedQueue<>();
  private static final Queue<Exception> LATE_ERRORS = new ConcurrentLinkedQueue<>();

  @AfterEach
  @Timeout(30)
  void nothingIsLeft() throws InterruptedException {
    await(() -> SparkEnv.get().memoryManager().executionMemoryUsed() == 0);
    Engine engine = ExecutorState.get().engine();
    await(() -> engine.allocator().getAllocatedMemory() == 0);
    await(() -> field(engine, "runningTasks").equals(0));
    Object slabs = field(engine, "slabs");
    synchronized (slabs) {
      List<?> idle = (List<?>) field(slabs, "idle");
      assertEquals(
          field(slabs, "allocatedBytes"),
          idle.stream().mapToLong(slab -> ((Slab) slab).bytes).sum());
    }
    await(() -> LocalFiles.spills().isEmpty());
  }

  private static Object field(Object owner, String name) {
    return assertDoesNotThrow(() -> FieldUtils.readField(owner, name, true));
  }

  @Test
  void retriedTasksGiveEachRowOnce() {
    set("spark.sql.shuffle.partitions", 2);
    FAILURES.set(0);
    Answer expected = stockOrder(large(3));
    Dataset<Row> sorted =
        large(3)
            .withColumn("id", failsOnceAt(LARGE_ROWS - 9))
            .orderBy("k")
            .withColumn("id", failsOnceAt(77));
    oracle.assertAgree(expected, Answer.fingerprint(sorted), SORT, EXCHANGE);
    assertTrue(FAILURES.get() >= 2);
  }

  /** Without its sort, a round-robin shuffle of shuffled rows may differ each time it runs. */
  @Test
  void aStageIsIndeterminateWhenSparksIs() {
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.execution.sortBeforeRepartition", false);
    // The optimizer would merge exchanges that had no function between them.
    MapFunction<Long, Long> same = id -> id;
    Dataset<Long> dealt =
        spark.range(99).repartition(col("id")).map(same, Encoders.LONG()).repartition(3);
    Supplier<Object> level =
        () -> dealt.map(same, Encoders.LONG()).orderBy("value").rdd().outputDeterministicLevel();
    assertEquals("INDETERMINATE", oracle.stock(level).toString());
    assertEquals("INDETERMINATE", level.get().toString());
  }

  @ParameterizedTest
  @EnumSource(names = {"EMPTY", "HALVE", "FLIP_SCATTERED_BITS"})
  void aDamagedSpillFileIsAnError(Damage damage) {
    Dataset<Row> sorted = large(1).sortWithinPartitions("k");
    Exception error =
        assertThrows(
            SparkException.class,
            () ->
                sorted
                    .toJavaRDD()
                    .foreachPartition(
                        rows -> {
                          rows.next();
                          for (File file : LocalFiles.spills()) {
                            damage.apply(file);
                          }
                          rows.forEachRemaining(row -> {});
                        }));
    assertTrue(
        Utils.exceptionString(error).matches("(?si).*(corrupt|truncated).*"),
        () -> Utils.exceptionString(error));
  }

  @Test
  void aLimitThatStopsEarlyGivesEverythingBack() {
    assertSpilled(oracle.assertSame(() -> large(1).sortWithinPartitions("k", "id").limit(3), SORT));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aCancelledSortOfEndlessInputStops(boolean interrupt) throws InterruptedException {
    Dataset<Row> endless = spark.range(0, Long.MAX_VALUE, 1, 2).selectExpr("xxhash64(id) k");
    spark.sparkContext().setInterruptOnCancel(interrupt);
    JavaFutureAction<Long> job = endless.sortWithinPartitions("k").toJavaRDD().countAsync();
    spark.sparkContext().setInterruptOnCancel(false);
    await(() -> !LocalFiles.spills().isEmpty());
    assertTrue(job.cancel(true));
    // The task slots are free again, and so is the memory that a sort needs.
    set("spark.sql.shuffle.partitions", 1);
    assertSpilled(oracle.assertStableOrderBy(large(2), col("k")));
  }

  /** As the thread that feeds a piped process does, when that process ends early. */
  @ParameterizedTest
  @ValueSource(strings = {"SORT BY", "CLUSTER BY"})
  void aThreadThatOutlivesItsTaskTakesNothing(String sort) throws InterruptedException {
    large(2).createOrReplaceTempView("large");
    set("spark.sql.shuffle.partitions", 1);
    QueryExecution query = spark.sql("SELECT * FROM large " + sort + " k").queryExecution();
    query
        .toRdd()
        .toJavaRDD()
        .foreachPartition(
            rows -> {
              TaskContext task = TaskContext.get();
              Thread feeder =
                  new Thread(
                      () -> {
                        TaskContext$.MODULE$.setTaskContext(task);
                        try {
                          var unused = rows.hasNext();
                        } catch (RuntimeException e) {
                          LATE_ERRORS.add(e);
                        }
                      });
              FEEDERS.add(feeder);
              feeder.start();
              await(
                  () ->
                      task.taskMemoryManager().getMemoryConsumptionForThisTask() > 0
                          || !feeder.isAlive());
            });
    assertEquals(1, Oracle.sorts(query.executedPlan()).size());
    for (Thread feeder = FEEDERS.poll(); feeder != null; feeder = FEEDERS.poll()) {
      feeder.join();
    }
    assertEquals(0, SparkEnv.get().memoryManager().executionMemoryUsed(), LATE_ERRORS::toString);
    assertEquals(List.of(), LocalFiles.spills());
  }

  /** Such a thread may ask for memory after its task is complete, and before the sort is closed. */
  @Test
  void aRequestForMemoryAsTheTaskEndsLeaksNothing() {
    QueryExecution query = large(1).sortWithinPartitions("k").queryExecution();
    query
        .toRdd()
        .toJavaRDD()
        .foreachPartition(
            rows -> {
              rows.next();
              TaskContext task = TaskContext.get();
              assertTrue(task.taskMemoryManager().getMemoryConsumptionForThisTask() > 0);
              // The last listener to be added runs first.
              task.addTaskCompletionListener((TaskCompletionListener) MemoryHog::takeEverything);
            });
    assertEquals(1, Oracle.sorts(query.executedPlan()).size());
    assertEquals(0, SparkEnv.get().memoryManager().executionMemoryUsed());
  }

  /** The {@code id} column, from a task whose first attempt fails at the given one. */
  private static Column failsOnceAt(long fatal) {
    return Tripwire.idThatCalls(
        fatal,
        task -> {
          if (task.attemptNumber() == 0) {
            FAILURES.incrementAndGet();
            throw new IOException("the first attempt fails");
          }
        });
  }

  private static void await(BooleanSupplier condition) throws InterruptedException {
    while (!condition.getAsBoolean()) {
      Thread.sleep(10);
    }
  }
}
