package dev.sortie.arrow.internal.parquet;

import static dev.sortie.arrow.internal.device.BackendChoice.AUTO;
import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static dev.sortie.arrow.internal.device.BackendChoice.GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.HeldMemory;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.diagnosis.GpuRequiredException;
import dev.sortie.kernels.internal.parquet.Conversion;
import dev.sortie.kernels.internal.parquet.FieldType;
import dev.sortie.kernels.internal.parquet.PageEncoderContract;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose calls go to the fake driver. The slab is the smallest, so a call has 170 KiB. */
@OnFakeDriver
class GpuFeedTest {
  private static final long ONE_GROUP = 1 << 30;
  private static final int PAGE_ROWS = 1500;

  private final FakeDriver driver = FakeDriver.ofThisProcess();
  private final Random random = new Random(22);
  private final FieldType mixed = PageEncoderContract.mixedRow(random);
  private long heapLimit = Long.MAX_VALUE;
  private long deviceBudget;

  /** So calls of 11 KB are worth a GPU. */
  private int minGpuRows = 1000;

  private WriteStatistics inTask(BackendChoice backend, Consumer<WriteTask> write) {
    WriteStatistics statistics = new WriteStatistics();
    try (Engine engine =
            new Engine(Engine.MIN_TASK_BYTES, deviceBudget, 1, new Notices() {}, minGpuRows);
        TestTask task = new TestTask(engine, heapLimit)) {
      RowGroupMemory memory = new RowGroupMemory(task.heap, statistics.operator);
      write.accept(new WriteTask(task.memory, backend, memory, statistics));
      assertTrue(HeldMemory.of(engine) <= engine.slabShare(), "more than the native budget");
    } finally {
      driver.assertNothingLeaked();
    }
    return statistics;
  }

  private CheckedFile write(WriteTask task, FieldType type, int rows, long groupBytes) {
    try (CheckedFile file = new CheckedFile(task, type, PAGE_ROWS, groupBytes)) {
      file.write(rows, random);
      file.finish();
      return file;
    }
  }

  private static FieldType binaries(int columns, int length) {
    FieldType binary =
        FieldType.leaf(
            Conversion.BYTES,
            random -> {
              byte[] value = new byte[length];
              random.nextBytes(value);
              return value;
            });
    return FieldType.struct(Collections.nCopies(columns, binary));
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "GPU"})
  void largeFilesGetFullPagesFromTheGpuOneAfterAnother(BackendChoice backend) {
    WriteStatistics statistics =
        inTask(
            backend,
            task -> {
              assertEquals(
                  List.of(1500, 1500, 1500, 700), write(task, mixed, 5200, ONE_GROUP).pageRows);
              assertEquals(List.of(1500), write(task, mixed, 1500, ONE_GROUP).pageRows);
            });
    assertEquals(15, statistics.pagesOnGpu);
    assertEquals(0, statistics.pagesOnCpu);
    assertTrue(statistics.operator.peakDeviceBytes > 0);
  }

  @ParameterizedTest
  @CsvSource({"AUTO, 0", "GPU, 3"})
  void aSmallFileStaysOnTheCpuUnlessTheGpuIsRequired(BackendChoice backend, int pagesOnGpu) {
    WriteStatistics statistics = inTask(backend, task -> write(task, mixed, 100, ONE_GROUP));
    assertEquals(pagesOnGpu, statistics.pagesOnGpu);
    assertEquals(3 - pagesOnGpu, statistics.pagesOnCpu);
  }

  @Test
  void aSlabTooSmallForACallThatPaysIsLeftToTheSort() {
    minGpuRows = 48 << 10;
    assertEquals(0, inTask(AUTO, task -> write(task, mixed, 9000, ONE_GROUP)).pagesOnGpu);
  }

  /** Fails the first such call to the driver, then a later one, and so on until none is left. */
  @ParameterizedTest
  @EnumSource(names = {"FAIL_ALLOCATION", "FAIL_COPY", "FAIL_LAUNCH", "POISON_AT_LAUNCH"})
  void theCpuGoesOnWithTheSameFileAfterAFault(Word fault) {
    boolean hasMixed = false;
    for (int n = 1; driver.get(fault) == 0; n += 1 + n / 4) {
      int nth = n;
      driver.set(Word.POISONED, 0);
      WriteStatistics statistics =
          inTask(
              AUTO,
              task -> {
                try (CheckedFile file = new CheckedFile(task, mixed, PAGE_ROWS, ONE_GROUP)) {
                  file.write(1, random);
                  driver.set(fault, nth);
                  file.write(3400, random);
                  file.finish();
                  assertEquals(List.of(1500, 1500, 401), file.pageRows);
                }
              });
      // The pool hides some failed allocations, by trying again.
      assertEquals(statistics.pagesOnCpu > 0 ? 1 : 0, statistics.operator.gpuFaults);
      assertTrue(
          statistics.pagesOnCpu > 0 || driver.get(fault) > 0 || fault == Word.FAIL_ALLOCATION);
      assertEquals(9, statistics.pagesOnGpu + statistics.pagesOnCpu);
      hasMixed |= statistics.pagesOnGpu > 0 && statistics.pagesOnCpu > 0;
    }
    assertTrue(hasMixed || fault == Word.FAIL_ALLOCATION, "no fault came in the middle");
  }

  @Test
  void finishRaisesTheFaultOfACallThatWasPendingIfTheGpuIsRequired() {
    inTask(
        GPU,
        task -> {
          try (CheckedFile file = new CheckedFile(task, mixed, PAGE_ROWS, ONE_GROUP)) {
            driver.set(Word.FAIL_LAUNCH, 3);
            file.write(PAGE_ROWS + 1, random);
            String message = assertThrows(GpuRequiredException.class, file::finish).getMessage();
            assertTrue(message.contains("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"), message);
            assertEquals(List.of(), file.groupRows);
          }
        });
  }

  @Test
  void aFileThatIsDroppedWaitsForItsCallEvenOnAnInterruptedThread() {
    inTask(
        GPU,
        task -> {
          try (CheckedFile file = new CheckedFile(task, mixed, PAGE_ROWS, ONE_GROUP)) {
            file.write(PAGE_ROWS + 1, random);
            Thread.currentThread().interrupt();
          }
          long launches = driver.get(Word.LAUNCHES);
          assertTrue(Thread.interrupted());
          write(task, mixed, PAGE_ROWS, ONE_GROUP);
          assertEquals(2 * launches, driver.get(Word.LAUNCHES));
        });
  }

  @Test
  void filesThatAreOpenAtOnceDoNotShareTheBuffers() {
    WriteStatistics statistics =
        inTask(
            AUTO,
            task -> {
              try (CheckedFile first = new CheckedFile(task, mixed, PAGE_ROWS, ONE_GROUP);
                  CheckedFile second = new CheckedFile(task, mixed, PAGE_ROWS, ONE_GROUP)) {
                for (int turn = 0; turn < 30; turn++) {
                  first.write(100, random);
                  second.write(100, random);
                }
                second.finish();
                first.finish();
              }
            });
    assertEquals(6, statistics.pagesOnGpu);
    assertEquals(6, statistics.pagesOnCpu);
  }

  @ParameterizedTest
  @EnumSource(names = {"AUTO", "GPU"})
  void aRowLargerThanTheBuffersGoesToTheCpuAndLaterRowsToTheGpu(BackendChoice backend) {
    int[] row = {0};
    FieldType binary =
        FieldType.leaf(Conversion.BYTES, r -> new byte[row[0]++ % 4000 == 0 ? 400_000 : 20]);
    WriteStatistics statistics =
        inTask(backend, task -> write(task, FieldType.struct(List.of(binary)), 8000, ONE_GROUP));
    assertTrue(statistics.pagesOnCpu >= 2 && statistics.pagesOnGpu >= 2);
  }

  @ParameterizedTest
  @CsvSource({"AUTO, 0", "GPU, 1"})
  void longInnerArraysStayOnTheCpuUnlessTheGpuIsRequired(BackendChoice backend, int pagesOnGpu) {
    FieldType inner = FieldType.array(FieldType.leaf(Conversion.LONG, r -> 7L), () -> 9000);
    FieldType row = FieldType.struct(List.of(FieldType.array(inner, () -> 1)));
    assertEquals(pagesOnGpu, inTask(backend, task -> write(task, row, 2, ONE_GROUP)).pagesOnGpu);
  }

  @Test
  void theFirstPageIsFullThoughTheBuffersHoldFewerRows() {
    WriteStatistics statistics =
        inTask(
            AUTO,
            task -> {
              List<Integer> pageRows = write(task, binaries(4, 100), 3000, ONE_GROUP).pageRows;
              assertEquals(PAGE_ROWS, pageRows.get(0));
              assertTrue(pageRows.get(1) < PAGE_ROWS, pageRows.toString());
            });
    assertEquals(4, statistics.pagesOnCpu);
  }

  @Test
  void pagesThatWouldBeTinyStayOnTheCpu() {
    WriteStatistics statistics =
        inTask(AUTO, task -> write(task, binaries(60, 2), 3000, ONE_GROUP));
    assertEquals(0, statistics.pagesOnGpu);
    assertEquals(120, statistics.pagesOnCpu);
  }

  @Test
  void callsShrinkToASmallDeviceBudget() {
    deviceBudget = 800 << 10;
    WriteStatistics statistics = inTask(GPU, task -> write(task, mixed, 4000, ONE_GROUP));
    assertEquals(0, statistics.pagesOnCpu);
    assertTrue(statistics.operator.peakDeviceBytes <= deviceBudget);
  }

  /** Each of these bytes takes over 40 on the device. */
  @Test
  void aCallWhosePagesOutgrowTheDeviceIsHalvedIfTheGpuIsRequired() {
    deviceBudget = 800 << 10;
    FieldType element = FieldType.leaf(Conversion.BYTE_TO_INT, r -> (long) r.nextInt(256));
    FieldType row = FieldType.struct(List.of(FieldType.array(element, () -> 500)));

    WriteStatistics statistics = inTask(GPU, task -> write(task, row, 201, ONE_GROUP));

    assertEquals(0, statistics.pagesOnCpu);
    assertTrue(statistics.operator.gpuFaults > 0);
  }

  @ParameterizedTest
  @CsvSource({"20000", "100000"})
  void rowGroupsAreAsManyAsTheCpusGiveOrTakeOne(long groupBytes) {
    long onCpu = inTask(CPU, task -> write(task, mixed, 20_000, groupBytes)).rowGroups;
    long onGpu = inTask(GPU, task -> write(task, mixed, 20_000, groupBytes)).rowGroups;
    assertTrue(onCpu > 2 && Math.abs(onGpu - onCpu) <= 1, onGpu + " against " + onCpu);
  }

  /**
   * Iceberg rolls its files by this. The text's pages end after 250 rows, and the others' do not.
   */
  @ParameterizedTest
  @ValueSource(ints = {900, 1500, 20_000})
  void theSizeSoFarIsReckonedAsOnTheCpu(int pageRows) {
    FieldType text = FieldType.leaf(Conversion.BYTES, r -> new byte[60]);
    FieldType flag = FieldType.leaf(Conversion.BOOLEAN, r -> (long) r.nextInt(2));
    FieldType number = FieldType.leaf(Conversion.LONG, r -> (long) r.nextInt(4));
    FieldType row = FieldType.struct(List.of(text, flag, number));
    Map<BackendChoice, List<Long>> sizes = Map.of(CPU, new ArrayList<>(), GPU, new ArrayList<>());
    sizes.forEach(
        (backend, seen) ->
            inTask(
                backend,
                task -> {
                  try (CheckedFile file = new CheckedFile(task, row, pageRows, 16_000, ONE_GROUP)) {
                    for (int step = 0; step < 12; step++) {
                      file.write(333, random);
                      seen.add(file.bufferedBytes());
                    }
                    file.finish();
                  }
                }));
    for (int step = 0; step < 12; step++) {
      double onCpu = sizes.get(CPU).get(step).doubleValue();
      assertEquals(onCpu, sizes.get(GPU).get(step).doubleValue(), 0.1 * onCpu, sizes::toString);
    }
  }

  @Test
  void aRowGroupEndsEarlyIfItIsRefusedMemory() {
    heapLimit = 0;
    WriteStatistics statistics =
        inTask(GPU, task -> write(task, binaries(1, 80), 30_000, ONE_GROUP));
    assertTrue(statistics.shortRowGroups > 0);
    assertTrue(statistics.operator.peakHeapBytes < 3 << 19);
  }
}
