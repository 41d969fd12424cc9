package dev.sortie.kernels.internal.cuda.table;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.SkipWithoutDriver;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.BackendContract;
import dev.sortie.kernels.internal.table.BinaryStorage;
import dev.sortie.kernels.internal.table.BlockSorter.RunSize;
import dev.sortie.kernels.internal.table.PartitionJob;
import dev.sortie.kernels.internal.table.PartitionRule;
import dev.sortie.kernels.internal.table.Partitioning;
import dev.sortie.kernels.internal.table.Scenario;
import dev.sortie.kernels.internal.table.Scratch;
import dev.sortie.kernels.internal.table.Session;
import dev.sortie.kernels.internal.table.WrittenBlocks;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.lifecycle.AddLifecycleHook;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the GPU back end must do beyond any other, on a GPU and on the fake driver. */
@AddLifecycleHook(SkipWithoutDriver.class)
abstract class CudaBackendContract extends BackendContract {
  static final List<KeyColumn> BY_FIRST =
      List.of(new KeyColumn(0, KeyColumn.Kind.SIGNED, false, true));

  private final Random random = new Random(2);

  /** Opens a back end for the caller to close. */
  abstract Backend open(long budget);

  @BeforeEach
  void skipWithoutBackend() {
    backend();
  }

  @Override
  protected IntStream edges() {
    return LowLimits.edges();
  }

  @Test
  void skipsDeadDigitsBetweenLiveOnes() {
    for (long mask : new long[] {0x1_00ff_00ffL, 0x7f00_0000_0000_0001L, 0xff_ffff_00ff_0001L}) {
      longs(backend(), 7000, row -> random.nextLong() & mask).checkAll();
    }
  }

  /** The narrowest tables that take each path have the least room beside their rows' 33 bytes. */
  @Test
  void staysWithinItsBoundOnNarrowTables() {
    int rows = Math.min(largestRows(), 100_000);
    byte[][] binaries = new byte[rows][];
    for (int row = 0; row < rows; row++) {
      binaries[row] = row < 2 ? new byte[9 + row] : new byte[0];
    }
    TestColumn column = TestColumn.of(ValueType.BYTES, binaries);
    List<KeyColumn> keys = List.of(new KeyColumn(0, KeyColumn.Kind.BYTES, true, true));
    TestTable table = new TestTable(rows, List.of(column));
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend().openSession()) {
      Table written = table.write(memory);
      assertArrayEquals(table.order(keys), order(session, written, keys, memory));
      long peak = session.deviceUse().peakBytes();
      assertEquals(backend().deviceBytesToOrder(rows, 1, written.bytes()), peak);
      assertTrue(peak < written.bytes() + 33L * rows + 70_000);
      assertTrue(session.deviceUse().copyNanos() > 0);
    }
  }

  @Test
  void sixteenTasksTakeTurnsAtASmallBudget() {
    long budget = 1 << 20;
    try (Backend backend = open(budget)) {
      IntStream.range(0, 16)
          .mapToObj(task -> longs(backend, 500 + 1200 * task, row -> random.nextLong()))
          .map(s -> CompletableFuture.runAsync(s::checkSort, task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      Backend.DeviceMemory memory = backend.deviceMemory();
      assertEquals(0, memory.inUse());
      assertTrue(memory.peak() > budget / 2 && memory.peak() <= budget, memory.toString());
      assertTrue(memory.pooled() <= budget, memory.toString());
    }
  }

  @Test
  void refusesACallThatCanNeverFit() {
    try (Backend backend = open(200_000)) {
      DeviceException e =
          assertThrows(DeviceException.class, longs(backend, 5000, row -> row)::checkSort);
      assertEquals(DeviceException.FaultKind.OUT_OF_MEMORY, e.kind());
      longs(backend, 1000, row -> -row).checkSort();
    }
  }

  @Test
  void sortsPinnedTables() {
    int rows = 9000;
    TestTable table =
        new TestTable(rows, List.of(TestColumn.of(ValueType.INT64, Shape.RANDOM, rows, random)));
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend().openSession()) {
      Table written = table.write(memory);
      assertTrue(backend().pin(written.column(0).values(), written.bytes()));
      try {
        assertArrayEquals(table.order(BY_FIRST), order(session, written, BY_FIRST, memory));
      } finally {
        backend().unpin(written.column(0).values());
      }
    }
  }

  @Test
  void mergesAsManyRunsAsRowsWithinItsBound() {
    int rows = Math.min(largestRows(), 20_000);
    longs(backend(), rows, row -> random.nextLong()).checkMerge(4 * rows);
  }

  @ParameterizedTest
  @EnumSource(names = {"BINARY", "WORDS", "BINARY_BY_IDS"})
  void partitionsWithinItsEstimate(BinaryStorage storage) {
    int rows = 10_000;
    int partitions = storage == BinaryStorage.WORDS ? 20 : 200;
    TestTable table = events(rows, random);
    try (Backend backend = open(0);
        GuardedMemory memory = new GuardedMemory()) {
      long rowBytes =
          new Partitioning("estimate", table, storage)
              .byRandomIds(backend, partitions)
              .size()
              .rowBytes();
      long estimate =
          backend.deviceBytesToPartition(
              rows, 4, table.write(memory).bytes() + 4L * rows, rowBytes, partitions);
      long peak = backend.deviceMemory().peak();
      assertTrue(peak <= estimate && estimate < 2 * peak, peak + " of " + estimate);
    }
  }

  @Test
  void refusesBlocksWhoseDictionariesOutgrowTheBudget() {
    Partitioning job = new Partitioning("repeated", events(2000, random), BinaryStorage.DICTIONARY);
    try (Backend backend = open(1 << 20)) {
      job.byRandomIds(backend, 2);
      DeviceException e = assertThrows(DeviceException.class, () -> job.byRandomIds(backend, 200));
      assertEquals(DeviceException.FaultKind.OUT_OF_MEMORY, e.kind());
    }
  }

  @Test
  void sortsBlocksThroughAnyWindow() {
    WrittenBlocks blocks =
        new Partitioning("windows", events(600, random), BinaryStorage.BINARY)
            .byRandomIds(backend(), 150);
    assertTrue(blocks.assertSortedBy(backend(), BY_FIRST, blocks.smallestWindow()) > 30);
    assertTrue(blocks.assertSortedBy(backend(), BY_FIRST, blocks.smallestWindow() + 1001) > 10);
    assertEquals(2, blocks.assertSortedBy(backend(), BY_FIRST, blocks.wholeWindow() - 300));
    assertEquals(1, blocks.assertSortedBy(backend(), BY_FIRST, blocks.wholeWindow()));
  }

  @Test
  void sortsBlocksByColumnsThatAreNotInTheRows() {
    TestTable table = events(500, random);
    // Each block has its own encodings, and only some have nulls.
    WrittenBlocks blocks =
        Stream.of(BinaryStorage.values())
            .map(storage -> new Partitioning("keys only", table, storage).byRandomIds(backend(), 9))
            .reduce(WrittenBlocks::plus)
            .orElseThrow();
    List<KeyColumn> keys =
        List.of(new KeyColumn(2, KeyColumn.Kind.BYTES, true, true), BY_FIRST.get(0));
    for (int fields = 0; fields <= 2; fields++) {
      WrittenBlocks narrowed = blocks.withFields(fields);
      narrowed.assertSortedBy(backend(), keys, narrowed.smallestWindow());
    }
    blocks.assertSortedBy(backend(), List.of(), blocks.wholeWindow());
  }

  @ParameterizedTest
  @EnumSource(ValueType.class)
  void buildsOnlyTheFirstRowsOfEachGroup(ValueType type) {
    int rows = 2500;
    List<TestColumn> columns = new ArrayList<>();
    for (int values : new int[] {40, 6}) {
      columns.add(
          TestColumn.of(type, Shape.EXTREMES, values, random)
              .select(random.ints(rows, 0, values).toArray())
              .withNulls(0.05, random));
    }
    columns.add(BinaryStorage.addresses(rows, random));
    WrittenBlocks blocks =
        new Partitioning(type.name(), new TestTable(rows, columns), BinaryStorage.BINARY)
            .byRandomIds(backend(), 3);
    List<KeyColumn> keys =
        List.of(new KeyColumn(0, type.kind, false, true), new KeyColumn(1, type.kind, true, true));
    blocks.assertSortedBy(backend(), keys, new GroupCut(1, 0, false, 1), blocks.wholeWindow());
    blocks.assertSortedBy(backend(), keys, new GroupCut(1, 1, false, 30), blocks.smallestWindow());
    blocks.assertSortedBy(
        backend(), keys, new GroupCut(random.nextInt(2), 1, true, 3), blocks.wholeWindow());
  }

  @Test
  void holdsNoDeviceMemoryWhileASinkTakesBlocksOrTheLastRows() {
    TestTable table = new TestTable(3, List.of(TestColumn.ofInts(new int[] {1, 0, 1})));
    WrittenBlocks blocks =
        new Partitioning("idle", table, BinaryStorage.BINARY).byRandomIds(backend(), 1);
    List<Long> inUse = new ArrayList<>();
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend().openSession()) {
      Table written = table.write(memory);
      Scratch scratch = new Scratch(memory.allocate(1 << 20, 0), 1 << 20);
      List<SourceColumn> sources = List.of(SourceColumn.plain(written.column(0)));
      session.partition(
          new PartitionJob(
              written, new PartitionRule.IdRule(0, 2), blocks.schema(), sources, 10, 0),
          scratch,
          (partition, block, length) -> inUse.add(backend().deviceMemory().inUse()));
      session
          .blockSorter()
          .orElseThrow()
          .sort(
              blocks.schema(),
              blocks.size(),
              blocks::read,
              BY_FIRST,
              null,
              scratch,
              (ends, rows, count, isLast) -> inUse.add(backend().deviceMemory().inUse()));
    }
    assertEquals(List.of(0L, 0L, 0L), inUse);
  }

  @Test
  void refusesBlocksThatAreNotTheRunItWasToldOf() {
    WrittenBlocks blocks =
        new Partitioning("miscounted", events(50, random), BinaryStorage.BINARY)
            .byRandomIds(backend(), 2);
    RunSize size = blocks.size();
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend().openSession()) {
      Scratch window = new Scratch(memory.allocate(blocks.wholeWindow(), 0), blocks.wholeWindow());
      for (RunSize wrong :
          List.of(
              new RunSize(2, 49, size.storedBytes(), size.rowBytes(), size.binaryBytes()),
              new RunSize(2, 50, size.storedBytes() - 1, size.rowBytes(), size.binaryBytes()),
              new RunSize(2, 50, size.storedBytes(), size.rowBytes() - 1, size.binaryBytes()),
              new RunSize(2, 50, size.storedBytes(), size.rowBytes(), size.binaryBytes() - 1))) {
        assertThrows(
            IllegalArgumentException.class,
            () ->
                session
                    .blockSorter()
                    .orElseThrow()
                    .sort(
                        blocks.schema(),
                        wrong,
                        blocks::read,
                        BY_FIRST,
                        null,
                        window,
                        (ends, rows, count, isLast) -> fail("Rows came")));
      }
    }
    assertEquals(0, backend().deviceMemory().inUse());
  }

  /** A long, and two binaries of which the second has a few nulls. */
  static TestTable events(int rows, Random random) {
    return new TestTable(
        rows,
        List.of(
            TestColumn.of(ValueType.INT64, Shape.RANDOM, rows, random),
            BinaryStorage.addresses(rows, random),
            BinaryStorage.addresses(rows, random).withNulls(0.02, random)));
  }

  static int[] order(Session session, Table table, List<KeyColumn> keys, GuardedMemory memory) {
    long bytes = Scratch.bytesToOrder(table.rows());
    Scratch scratch = new Scratch(memory.allocate(bytes, 0), bytes);
    session.order(table, keys, table.rows(), scratch);
    return GuardedMemory.ints(scratch.address(), table.rows());
  }

  static Scenario longs(Backend backend, int rows, IntToLongFunction key) {
    byte[][] values =
        IntStream.range(0, rows)
            .mapToLong(key)
            .mapToObj(ValueType.INT64::of)
            .toArray(byte[][]::new);
    return new Scenario(
        backend, "longs", rows, List.of(TestColumn.of(ValueType.INT64, values)), BY_FIRST);
  }
}
