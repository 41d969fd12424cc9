package dev.sortie.arrow.internal;

import static dev.sortie.arrow.internal.BackendChoice.AUTO;
import static dev.sortie.arrow.internal.BackendChoice.GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.cuda.OnStandIn;
import dev.sortie.kernels.internal.cuda.StandIn;
import dev.sortie.kernels.internal.cuda.StandIn.Word;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The real GPU back end over the driver's stand-in, which fails on demand. */
@OnStandIn
class DeviceFaultTest {
  private static final List<Ordering.Key> KEYS =
      List.of(new Ordering.Key(1, true, true), new Ordering.Key(0, false, false));
  private static final Model SMALL =
      Model.random(new Random(3), 500, List.of(ColumnType.INT64, ColumnType.BYTES), KEYS);

  private final List<String> heard = new ArrayList<>();
  private StandIn driver;

  @BeforeEach
  void resetDriver() {
    driver = StandIn.ofThisProcess();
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

          @Override
          public void deviceBudgetLimitsRuns(long wanted) {
            heard.add("budget");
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
      driver = StandIn.ofThisProcess();
      driver.set(fault, n);
      try (Engine engine = engine(0);
          TestTask task = new TestTask(engine, 0)) {
        try {
          assertEquals(SMALL.sorted(), task.sort(SMALL, backend, 250), "fault " + n);
        } catch (GpuRequiredException e) {
          assertEquals(GPU, backend);
          assertTrue(e.getMessage().contains("CUDA_ERROR_"), e.getMessage());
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
    Model model =
        Model.random(new Random(5), 100_000, List.of(ColumnType.INT32, ColumnType.INT64), KEYS);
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
    Model model =
        Model.random(new Random(5), 40_000, List.of(ColumnType.INT32, ColumnType.INT64), KEYS);
    try (Engine engine = engine(2 << 20);
        TestTask task = new TestTask(engine, 1 << 30)) {
      assertEquals(model.sorted(), task.sort(model, GPU, Integer.MAX_VALUE));
      assertTrue(task.statistics.gpuRuns > 1);
      assertTrue(task.statistics.peakDeviceBytes <= 2 << 20);
      assertEquals(List.of("budget"), heard);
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
        assertEquals(engine.slabShare(), engine.slabs.bytesInUse());
      }
    }
  }

  @Test
  void tasksSpreadOverTheUsableCardsUnlessTheyAreAssignedSome() {
    driver.set(Word.CARDS, 3);
    driver.set(Word.HELD_EXCLUSIVELY, 0b010);
    try (Engine engine = engine(0)) {
      assertEquals(
          List.of("GPU 0", "GPU 2", "GPU 2"),
          LongStream.range(0, 3)
              .mapToObj(turn -> engine.gpuStatus(List.of(), turn).text().substring(0, 5))
              .toList());
      assertTrue(engine.gpuStatus(List.of(" 2"), 0).text().startsWith("GPU 2"));
      assertFalse(engine.gpuStatus(List.of("1"), 0).usable());
      assertTrue(engine.gpuStatus(List.of("1"), 0).text().contains("exclusive"));
      assertEquals(
          new Engine.GpuStatus(
              false, "the gpu resource's address 'MIG-7' is not a CUDA device number"),
          engine.gpuStatus(List.of("MIG-7"), 0));
    }
  }
}
