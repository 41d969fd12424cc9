package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.AUTO;
import static dev.sortie.arrow.internal.device.BackendChoice.GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.partition.BlockPartitionerTest;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.HeldMemory;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.diagnosis.GpuRequiredException;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The real GPU back end over the fake driver, which fails on demand. */
@OnFakeDriver
class DeviceFaultTest {
  private static final List<KeyColumn> KEYS =
      List.of(
          new KeyColumn(1, KeyColumn.Kind.SIGNED, true, true),
          new KeyColumn(0, KeyColumn.Kind.SIGNED, false, false));
  private static final ModelRows SMALL =
      ModelRows.random(
          new Random(3),
          500,
          List.of(ColumnType.INT64, ColumnType.BYTES),
          List.of(new KeyColumn(1, KeyColumn.Kind.BYTES, true, true), KEYS.get(1)));

  private final List<String> heard = new ArrayList<>();
  private FakeDriver driver;

  @BeforeEach
  void resetDriver() {
    driver = FakeDriver.ofThisProcess();
  }

  @AfterEach
  void checkForLeaks() {
    if (driver != null) {
      driver.assertNothingLeaked();
    }
  }

  private Engine engine(long deviceBudget) {
    Notices notices =
        new Notices() {
          @Override
          public void deviceOutOfMemory(String cause) {
            heard.add("out of memory");
          }

          @Override
          public void deviceLost(String cause) {
            heard.add("lost");
          }
        };
    return new Engine(64 << 20, deviceBudget, 1, notices, 1);
  }

  @ParameterizedTest
  @CsvSource({
    "FAIL_ALLOCATION,AUTO", "FAIL_COPY,AUTO", "FAIL_LAUNCH,AUTO", "POISON_AT_LAUNCH,AUTO",
    "FAIL_ALLOCATION,GPU", "FAIL_COPY,GPU", "FAIL_LAUNCH,GPU", "POISON_AT_LAUNCH,GPU"
  })
  void everyNthFaultGivesTheRightRowsOrANamedErrorAndLeaksNothing(
      Word fault, BackendChoice backend) {
    for (int n = 1; ; n++) {
      driver = FakeDriver.ofThisProcess();
      driver.set(fault, n);
      try (Engine engine = engine(0);
          TestTask task = new TestTask(engine, 0)) {
        try {
          assertEquals(SMALL.sorted(), task.sort(SMALL, backend, 250), "fault " + n);
        } catch (GpuRequiredException e) {
          assertEquals(GPU, backend);
          assertTrue(
              e.getMessage().matches(".*as the caller demands.*CUDA_ERROR_.*"), e.getMessage());
        }
        if (backend == GPU) {
          assertEquals(0, task.statistics.cpuRuns);
        }
        if (driver.get(fault) > 0) {
          assertTrue(n > 1, "no call was there to fail");
          assertEquals(2, task.statistics.gpuRuns);
          assertEquals(0, task.statistics.gpuFaults);
          return;
        }
      }
      driver.assertNothingLeaked();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FAIL_ALLOCATION", "FAIL_COPY", "FAIL_LAUNCH", "POISON_AT_LAUNCH"})
  void anExchangeAndItsSortSurviveEveryNthFault(Word fault) {
    for (int n = 1; ; n += 1 + n / 12) {
      driver = FakeDriver.ofThisProcess();
      driver.set(fault, n);
      try (Engine engine = engine(0);
          TestTask task = new TestTask(engine, 1 << 30)) {
        assertEquals(
            SMALL.sorted(),
            BlockPartitionerTest.exchangeAndSort(
                SMALL, task.context(AUTO, Integer.MAX_VALUE), new Random(n)),
            "fault " + n);
        if (driver.get(fault) > 0) {
          assertTrue(n > 1, "no call was there to fail");
          assertEquals(
              List.of(0L, 0L), List.of(task.statistics.cpuRuns, task.statistics.gpuFaults));
          return;
        }
      }
      driver.assertNothingLeaked();
    }
  }

  @Test
  void aRunIsAsLargeAsTheDeviceAllowsWhateverTheSlab() {
    ModelRows model =
        ModelRows.random(new Random(5), 60_000, List.of(ColumnType.INT32, ColumnType.INT64), KEYS);
    try (Engine engine = new Engine(Engine.MIN_TASK_BYTES, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30)) {
      assertEquals(model.sorted(), task.sort(model, GPU, Integer.MAX_VALUE));
      assertEquals(1, task.statistics.gpuRuns);
      assertTrue(task.statistics.peakNativeBytes <= engine.slabShare());
    }
  }

  @Test
  void everyFailedDiskWriteIsAClearErrorOnTheGpuToo() {
    SpillFaultTest.assertEveryFailedWriteIsClear(GPU);
  }

  @Test
  void afterAPoisonedContextLaterTasksUseTheCpuOrFail() {
    try (Engine engine = engine(0)) {
      driver.set(Word.POISON_AT_LAUNCH, 1);
      for (int faults : List.of(1, 0)) {
        try (TestTask task = new TestTask(engine, 0)) {
          assertEquals(SMALL.sorted(), task.sort(SMALL, AUTO, 250));
          assertEquals(faults, task.statistics.gpuFaults);
          assertEquals(2, task.statistics.cpuRuns);
        }
      }
      try (TestTask task = new TestTask(engine, 0)) {
        var error = assertThrows(GpuRequiredException.class, () -> task.sort(SMALL, GPU, 250));
        assertTrue(error.getMessage().contains("CUDA_ERROR_ILLEGAL_ADDRESS"), error.getMessage());
      }
    }
    assertEquals(List.of("lost"), heard);
  }

  @Test
  void aRunThatGetsNoMemoryIsSplitAndOneThatStillGetsNoneUsesTheCpu() {
    ModelRows model =
        ModelRows.random(new Random(5), 200_000, List.of(ColumnType.INT32, ColumnType.INT64), KEYS);
    for (long free : List.of(5L << 20, 1L)) {
      driver.set(Word.MEMORY_BYTES, 0);
      try (Engine engine = engine(64 << 20);
          TestTask task = new TestTask(engine, 1 << 30)) {
        assertTrue(engine.gpuStatus(List.of(), 0).usable());
        driver.set(Word.MEMORY_BYTES, free);
        assertEquals(model.sorted(), task.sort(model, AUTO, Integer.MAX_VALUE));
        assertTrue(task.statistics.gpuFaults > 0 && heard.contains("out of memory"));
        assertEquals(free > 1, task.statistics.gpuRuns > 1);
        assertEquals(free == 1, task.statistics.cpuRuns > 0);
      }
    }
  }

  @Test
  void runsKeepToTheDeviceBudget() {
    ModelRows model =
        ModelRows.random(new Random(5), 80_000, List.of(ColumnType.INT32, ColumnType.INT64), KEYS);
    try (Engine engine = engine(2 << 20);
        TestTask task = new TestTask(engine, 1 << 30)) {
      assertEquals(model.sorted(), task.sort(model, GPU, Integer.MAX_VALUE));
      assertTrue(task.statistics.gpuRuns > 1);
      assertTrue(task.statistics.peakDeviceBytes <= 2 << 20);
      assertTrue(task.statistics.wantedDeviceBudget > 2 << 20);
      assertEquals(List.of(), heard);
    }
  }

  @Test
  void aWarmedPoolIsPinnedWithinTheBudgetAndServesTheFirstTask() {
    try (Engine engine = engine(0)) {
      engine.warmUp(List.of(), 0);
      long pinned = driver.get(Word.PINNED_BYTES);
      assertTrue(pinned >= engine.slabShare() && pinned <= 64 << 20);
      try (TestTask task = new TestTask(engine, 0)) {
        assertEquals(SMALL.sorted(), task.sort(SMALL, GPU, 250));
        assertEquals(engine.slabShare(), HeldMemory.of(engine));
      }
    }
  }

  @Test
  void aFailureThatIsNotCudasFallsBackToo() {
    driver.set(Word.MISMATCHED_KERNELS, 1);
    try (Engine engine = engine(0)) {
      try (TestTask task = new TestTask(engine, 0)) {
        assertThrows(IllegalStateException.class, () -> task.sort(SMALL, GPU, 250));
      }
      for (int faults : List.of(1, 0)) {
        try (TestTask task = new TestTask(engine, 0)) {
          assertEquals(SMALL.sorted(), task.sort(SMALL, AUTO, 250));
          assertEquals(faults, task.statistics.gpuFaults);
          assertEquals(2, task.statistics.cpuRuns);
        }
      }
    }
    assertEquals(List.of("lost"), heard);
  }

  @Test
  void aFailureToOpenThatIsNotCudasFallsBackToo() {
    try (Engine engine = engine(/* deviceBudget= */ -1);
        TestTask task = new TestTask(engine, 0)) {
      assertEquals(SMALL.sorted(), task.sort(SMALL, AUTO, 250));
      assertEquals(2, task.statistics.cpuRuns);
    }
  }

  @Test
  void aCancellationIsNotRepeatedOnTheCpu() {
    assertEquals(1, triesOfAStepThatThrows(new CancellationException()));
  }

  @Test
  void anErrorThatTheCpuRaisesTooDoesNotCostTheGpu() {
    assertEquals(2, triesOfAStepThatThrows(new IllegalArgumentException()));
  }

  /** Also checks that the error comes out as it is, and that the GPU stays in use. */
  private int triesOfAStepThatThrows(RuntimeException error) {
    AtomicInteger tries = new AtomicInteger();
    Consumer<Session> step =
        session -> {
          tries.incrementAndGet();
          throw error;
        };
    try (Engine engine = engine(0);
        TestTask task = new TestTask(engine, 1 << 20)) {
      OperatorContext context = task.context(AUTO, Integer.MAX_VALUE);
      var call = new BackendCalls.BackendCall(context.claimSlab(1), 1000, 0, gpu -> 0, step);
      assertSame(
          error,
          assertThrows(RuntimeException.class, () -> context.newBackendCalls().run(call, false)));
      assertEquals(0, task.statistics.gpuFaults);
      assertTrue(engine.gpuStatus(List.of(), 0).usable());
    }
    assertEquals(List.of(), heard);
    return tries.get();
  }

  /** Mixed input stays rows, so its keys go through the native budget. */
  @Test
  void aNativeBudgetThatLimitsRunsIsKeptAndReportedWithOneThatWouldNot() {
    ModelRows model =
        ModelRows.random(new Random(1), 30_000, List.of(ColumnType.INT64, ColumnType.INT64), KEYS);
    long budget = Engine.MIN_TASK_BYTES;
    for (int attempt = 0; attempt < 2; attempt++) {
      try (Engine engine = new Engine(budget, 0, 1, new Notices() {});
          TestTask task = new TestTask(engine, 1 << 30);
          ExternalSorter sorter =
              ExternalSorter.ofUnorderedInput(
                  task.context(BackendChoice.AUTO, Integer.MAX_VALUE), model.schema())) {
        sorter.setOrigin(0);
        model.feed(engine.allocator(), 1000, sorter::add);
        assertEquals(model.sorted(), model.finish(sorter));
        assertEquals(2 - attempt, task.statistics.cpuRuns + task.statistics.gpuRuns);
        assertTrue(task.statistics.peakNativeBytes <= engine.slabShare());
        budget = task.statistics.wantedHostBudget;
      }
    }
    assertEquals(0, budget);
  }
}
