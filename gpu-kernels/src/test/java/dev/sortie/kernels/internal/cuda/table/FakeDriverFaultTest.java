package dev.sortie.kernels.internal.cuda.table;

import static dev.sortie.kernels.internal.cuda.table.CudaBackendContract.BY_FIRST;
import static dev.sortie.kernels.internal.cuda.table.CudaBackendContract.events;
import static dev.sortie.kernels.internal.cuda.table.CudaBackendContract.longs;
import static dev.sortie.kernels.internal.cuda.table.CudaBackendContract.order;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.cpu.table.CpuBackend;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.FakeDriver.Word;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.BinaryStorage;
import dev.sortie.kernels.internal.table.Partitioning;
import dev.sortie.kernels.internal.table.Scenario;
import dev.sortie.kernels.internal.table.Session;
import dev.sortie.kernels.internal.table.WrittenBlocks;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnFakeDriver
class FakeDriverFaultTest {
  private final FakeDriver driver = FakeDriver.ofThisProcess();

  @AfterEach
  void nothingLeaks() {
    driver.assertNothingLeaked();
  }

  @ParameterizedTest
  @CsvSource({
    "FAIL_ALLOCATION, CUDA_ERROR_OUT_OF_MEMORY",
    "FAIL_COPY, CUDA_ERROR_UNKNOWN",
    "FAIL_LAUNCH, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES",
    "POISON_AT_LAUNCH, CUDA_ERROR_ILLEGAL_ADDRESS"
  })
  void everyFaultGivesTheRightRowsOrANamedError(Word fault, String error) {
    TestTable table = events(200, new Random(3));
    List<KeyColumn> keys = List.of(new KeyColumn(2, KeyColumn.Kind.BYTES, false, true));
    strikeEachCall(
        fault,
        error,
        backend -> new Scenario(backend, "order", 200, table.columns(), keys).checkSort());
    Partitioning job =
        new Partitioning(
            "faults",
            table,
            column -> column == 1 ? BinaryStorage.WORDS : BinaryStorage.DICTIONARY,
            100);
    strikeEachCall(fault, error, backend -> job.byRandomIds(backend, 3));
    WrittenBlocks blocks = job.byRandomIds(new CpuBackend(), 3);
    strikeEachCall(
        fault, error, backend -> blocks.assertSortedBy(backend, keys, blocks.smallestWindow()));
  }

  /** Fails the first such call to the driver, then the second, and so on until none is left. */
  private void strikeEachCall(Word fault, String error, Consumer<Backend> checkedCall) {
    int failures = 0;
    driver.set(fault, 0);
    for (int n = 1; driver.get(fault) == 0; n++) {
      driver.set(Word.POISONED, 0);
      try (Backend backend = CudaBackend.open(0, 0)) {
        driver.set(fault, n);
        try {
          checkedCall.accept(backend);
        } catch (DeviceException e) {
          failures++;
          assertTrue(e.getMessage().contains(error), e.getMessage());
          assertEquals(
              fault == Word.FAIL_ALLOCATION, e.kind() == DeviceException.FaultKind.OUT_OF_MEMORY);
        }
        assertEquals(0, backend.deviceMemory().inUse());
      }
      driver.assertNothingLeaked();
    }
    assertTrue(failures > 0);
    driver.set(fault, 0);
  }

  @Test
  void makesDoWithWhatAnotherProcessLeaves() {
    try (Backend backend = CudaBackend.open(0, 0)) {
      longs(backend, 1000, row -> -row).checkSort();
      driver.set(Word.MEMORY_BYTES, backend.deviceBytesToOrder(4000, 1, 8 * 4000));
      longs(backend, 4000, row -> -row).checkSort();
      DeviceException e =
          assertThrows(DeviceException.class, longs(backend, 4001, row -> -row)::checkSort);
      assertEquals(DeviceException.FaultKind.OUT_OF_MEMORY, e.kind());
      longs(backend, 2000, row -> -row).checkSort();
    }
  }

  @Test
  void theBudgetIsHalfOfWhatIsFreeAndNeverMoreThanThat() {
    driver.set(Word.MEMORY_BYTES, 1 << 20);
    try (Backend usual = CudaBackend.open(0, 0);
        Backend greedy = CudaBackend.open(0, 1L << 40)) {
      assertEquals(1 << 19, usual.deviceMemory().budget());
      assertEquals(1 << 20, greedy.deviceMemory().budget());
    }
  }

  @Test
  void aWarmOrderAllocatesNothingAndCopiesOnlyItsKeys() {
    TestColumn column = TestColumn.ofInts(IntStream.range(0, 2000).map(row -> -row).toArray());
    TestTable table = new TestTable(2000, Collections.nCopies(50, column));
    try (Backend backend = CudaBackend.open(0, 0);
        Session session = backend.openSession();
        GuardedMemory memory = new GuardedMemory()) {
      Table written = table.write(memory);
      order(session, written, BY_FIRST, memory);
      driver.set(Word.ALLOCATIONS, 0);
      driver.set(Word.COPIES, 0);
      order(session, written, BY_FIRST, memory);
      assertEquals(0, driver.get(Word.ALLOCATIONS));
      assertEquals(5, driver.get(Word.COPIES));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 1", "100, 1", "1, 60"})
  void callsOnBlocksMakeAsManyLaunchesAndCopiesHoweverManyBlocksAndColumns(
      int partitions, int columns) {
    TestColumn column = TestColumn.of(ValueType.INT64, Shape.RANDOM, 200, new Random(3));
    TestTable table = new TestTable(200, Collections.nCopies(columns, column));
    try (Backend backend = CudaBackend.open(0, 0)) {
      WrittenBlocks blocks =
          new Partitioning("counted", table, BinaryStorage.BINARY).byRandomIds(backend, partitions);
      assertEquals(List.of(9L, 9L), List.of(driver.get(Word.LAUNCHES), driver.get(Word.COPIES)));
      driver.set(Word.LAUNCHES, 0);
      driver.set(Word.COPIES, 0);
      blocks.assertSortedBy(backend, BY_FIRST, 1 << 20);
      assertEquals(List.of(7L, 6L), List.of(driver.get(Word.LAUNCHES), driver.get(Word.COPIES)));
    }
  }

  @Test
  void aFailedPinningIsNoErrorAndClosingUnpins() {
    try (GuardedMemory memory = new GuardedMemory();
        Backend backend = CudaBackend.open(0, 0)) {
      long address = memory.allocate(4096, 0);
      driver.set(Word.FAIL_ALLOCATION, 1);
      assertFalse(backend.pin(address, 4096));
      assertTrue(backend.pin(address, 4096));
      assertEquals(4096, driver.get(Word.PINNED_BYTES));
    }
  }

  @Test
  void idleMemoryGoesBackToTheDriverAfterEachBurstOfCalls() throws InterruptedException {
    try (Backend backend = CudaBackend.open(0, 0)) {
      for (int burst = 0; burst < 2; burst++) {
        longs(backend, 4000, row -> -row).checkSort();
        for (int tries = 0; tries < 200 && backend.deviceMemory().pooled() > 0; tries++) {
          Thread.sleep(50);
        }
        assertEquals(0, backend.deviceMemory().pooled());
        assertEquals(0, driver.get(Word.DEVICE_BYTES));
      }
    }
  }
}
