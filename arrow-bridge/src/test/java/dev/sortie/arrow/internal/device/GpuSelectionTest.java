package dev.sortie.arrow.internal.device;

import static dev.sortie.arrow.internal.device.BackendChoice.AUTO;
import static dev.sortie.arrow.internal.device.BackendChoice.GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which GPUs an executor opens, and when. */
@OnFakeDriver
class GpuSelectionTest {
  /** Only turns a deadlock into a failure. */
  private static final Duration HANG = Duration.ofSeconds(30);

  private static final ModelRows ROWS =
      ModelRows.random(
          new Random(3),
          200,
          List.of(ColumnType.INT64),
          List.of(new KeyColumn(0, KeyColumn.Kind.SIGNED, true, true)));

  private final FakeDriver driver = FakeDriver.ofThisProcess();
  private final Engine engine = new Engine(64 << 20, 0, 1, new Notices() {}, 1);

  @AfterEach
  void checkForLeaks() {
    engine.close();
    driver.assertNothingLeaked();
  }

  private OperatorStatistics sort(BackendChoice backend, List<String> addresses) {
    try (TestTask task = new TestTask(engine, 0, addresses, 0)) {
      assertEquals(ROWS.sorted(), task.sort(ROWS, backend, Integer.MAX_VALUE));
      return task.statistics;
    }
  }

  @Test
  void withNoResourceAnExecutorOpensOneGpu() {
    driver.set(Word.GPUS, 4);
    driver.set(Word.HELD_EXCLUSIVELY, 0b0010);
    for (int turn = 1; turn < 9; turn++) {
      assertEquals("GPU 2 (fake)", engine.gpuStatus(List.of(), turn).text());
    }
    assertEquals(0b0100, driver.get(Word.OPENED_GPUS));
  }

  @Test
  void tasksSpreadOverTheUsableGpusOfTheirResource() {
    driver.set(Word.GPUS, 4);
    driver.set(Word.HELD_EXCLUSIVELY, 0b0010);
    List<String> assigned = List.of(FakeDriver.uuid(0), FakeDriver.uuid(1), FakeDriver.uuid(3));
    for (int turn = 0; turn < 3; turn++) {
      assertTrue(engine.gpuStatus(assigned, turn).usable());
    }
    assertEquals(0b1001, driver.get(Word.OPENED_GPUS));
  }

  @ParameterizedTest
  @CsvSource({"HELD_EXCLUSIVELY, held exclusively", "MEMORY_BYTES, too little free memory"})
  void aGpuThatWasBusyIsTriedAgain(Word busy, String reason) {
    driver.set(busy, 1);
    Engine.GpuStatus status = engine.gpuStatus(List.of(), 0);
    assertFalse(status.usable());
    assertTrue(status.text().contains(reason), status.text());
    driver.set(busy, 0);
    assertEquals(1, sort(GPU, List.of()).gpuRuns);
  }

  @Test
  void tasksThatCanUseTheCpuLeaveABusyGpuAloneForAWhile() {
    AtomicLong now = new AtomicLong();
    try (GpuRegistry registry = new GpuRegistry(0, now::get)) {
      driver.set(Word.HELD_EXCLUSIVELY, 1);
      assertNull(registry.pick(List.of(), 0).gpuIfReady());
      driver.set(Word.HELD_EXCLUSIVELY, 0);
      now.set(GpuRegistry.RETRY_NANOS - 1);
      assertNull(registry.pick(List.of(), 0).gpuIfReady());
      now.set(GpuRegistry.RETRY_NANOS);
      assertNotNull(registry.pick(List.of(), 0).gpuIfReady());
    }
  }

  @Test
  void whileOneGpuOpensOtherTasksSort() {
    driver.set(Word.GPUS, 2);
    driver.set(Word.STALL_LOAD, 1);
    var opening = CompletableFuture.supplyAsync(() -> engine.gpuStatus(List.of(), 0));
    try {
      while (driver.get(Word.STALL_LOAD) != 2 && !opening.isDone()) {
        LockSupport.parkNanos(1_000_000);
      }
      assertTimeoutPreemptively(
          HANG,
          () -> {
            assertEquals(1, sort(AUTO, List.of()).cpuRuns);
            assertEquals(1, sort(GPU, List.of(FakeDriver.uuid(1))).gpuRuns);
          });
    } finally {
      driver.set(Word.STALL_LOAD, 0);
    }
    assertTrue(opening.join().usable());
    assertEquals(1, sort(AUTO, List.of()).gpuRuns);
  }
}
