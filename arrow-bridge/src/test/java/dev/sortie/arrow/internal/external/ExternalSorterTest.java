package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.HeldMemory;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

public class ExternalSorterTest {
  private static final int ANY = Integer.MAX_VALUE;
  private static final List<KeyColumn> BY_FIRST =
      List.of(KeyColumn.ascending(0, KeyColumn.Kind.SIGNED));
  private static final List<KeyColumn> BY_BYTES =
      List.of(KeyColumn.ascending(0, KeyColumn.Kind.BYTES));

  public static Engine smallEngine() {
    return new Engine(Engine.MIN_TASK_BYTES, 0, 1, new Notices() {});
  }

  private static int someRunRows(Random random, int rows) {
    return List.of(1 + rows / 300, 1 + rows / 7, ANY).get(random.nextInt(3));
  }

  @Property(tries = 60, seed = "1", shrinking = ShrinkingMode.OFF)
  void sortsStablyAtAnyRunSizeAndHeap(@ForAll long seed) {
    Random random = new Random(seed);
    ModelRows model =
        ModelRows.random(random, random.nextInt(random.nextInt(6) == 0 ? 40_000 : 1500));
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, random.nextBoolean() ? 0 : 1 << 30)) {
      assertEquals(model.sorted(), task.sort(model, CPU, someRunRows(random, model.rows().size())));
    }
  }

  @Property(tries = 40, seed = "2", shrinking = ShrinkingMode.OFF)
  void aLimitGivesTheFirstRowsAndThresholdsNeverBeforeTheLast(@ForAll long seed) {
    Random random = new Random(seed);
    ModelRows model = ModelRows.random(random, 1 + random.nextInt(12_000));
    int rows = model.rows().size();
    int limit = 1 + random.nextInt(random.nextBoolean() ? 20 : 2 * rows);
    List<List<String>> expected = model.sorted().subList(0, Math.min(limit, rows));
    List<List<String>> thresholds = new ArrayList<>();
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0);
        ExternalSorter sorter =
            new ExternalSorter(
                task.context(CPU, someRunRows(random, rows)),
                model.schema(),
                new TopKSelection(limit, row -> thresholds.addAll(model.read(row))))) {
      model.feed(engine.allocator(), 1 + random.nextInt(3000), sorter::add);
      assertEquals(expected, model.finish(sorter));
    }
    List<String> last = expected.get(expected.size() - 1);
    thresholds.forEach(row -> assertTrue(model.comparator().compare(row, last) >= 0));
  }

  @Property(tries = 12, seed = "3", shrinking = ShrinkingMode.OFF)
  void twoSortsOfOneTaskCanBeReadInTurnsAndSpillMeanwhile(@ForAll long seed) {
    Random random = new Random(seed);
    List<ModelRows> models =
        List.of(ModelRows.random(random, 20_000), ModelRows.random(random, 20_000));
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter left =
            new ExternalSorter(task.context(CPU, ANY), models.get(0).schema(), null);
        ExternalSorter right =
            new ExternalSorter(task.context(CPU, 3000), models.get(1).schema(), null)) {
      models.get(0).feed(engine.allocator(), 4096, left::add);
      left.finish();
      models.get(1).feed(engine.allocator(), 4096, right::add);
      right.finish();
      List<RowSource> sources = List.of(left, right);
      RowBatch batch = new RowBatch();
      List<List<List<String>>> results = List.of(new ArrayList<>(), new ArrayList<>());
      while (sources.stream().anyMatch(RowSource::hasNext)) {
        int side = random.nextInt(2);
        if (sources.get(side).hasNext()) {
          sources.get(side).next(batch);
          results.get(side).addAll(models.get(side).read(batch));
          task.store.spiller.spill(random.nextInt(100_000));
        }
      }
      assertTrue(task.statistics.spilledBytes > 0);
      assertEquals(models.stream().map(ModelRows::sorted).toList(), results);
    }
  }

  @Test
  void anotherThreadMaySpillDuringASort() {
    ModelRows model = ModelRows.random(new Random(1), 200_000, List.of(ColumnType.INT64), BY_FIRST);
    AtomicBoolean sorted = new AtomicBoolean();
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 1 << 30)) {
      Runnable spill =
          () -> {
            while (!sorted.get()) {
              task.store.spiller.spill(1);
            }
          };
      var other = CompletableFuture.runAsync(spill, work -> new Thread(work).start());
      try {
        assertEquals(model.sorted(), task.sort(model, CPU, 2000));
      } finally {
        sorted.set(true);
        other.join();
      }
      assertTrue(task.statistics.spilledBytes > 0);
    }
  }

  @Test
  void rowsLargerThanTheBudgetAreMergedTwoAtATime() {
    List<List<String>> rows = new ArrayList<>();
    for (int i = 0; i < 9; i++) {
      rows.add(List.of("ab".repeat(1 << 20) + "0" + (i * 5 % 9)));
    }
    ModelRows model = new ModelRows(new SortSchema(List.of(ColumnType.BYTES), 1, BY_BYTES), rows);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      assertEquals(model.sorted(), task.sort(model, CPU, ANY));
      assertTrue(task.statistics.peakNativeBytes < 5 << 20);
    }
  }

  @Test
  void oneLargeRowAddsNoLevelOfMergingAndItsOverdraftEnds() {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("00".repeat(2 << 20)));
    for (int i = 0; i < 3000; i++) {
      rows.add(List.of("01%04x".formatted(i * 7 % 3000)));
    }
    ModelRows model = new ModelRows(new SortSchema(List.of(ColumnType.BYTES), 1, BY_BYTES), rows);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, 100), model.schema(), null)) {
      model.feed(engine.allocator(), 100, sorter::add);
      assertEquals(engine.slabShare(), HeldMemory.of(engine));
      sorter.finish();
      assertEquals(0, task.statistics.mergeNanos);
      assertEquals(model.sorted(), model.read(sorter));
    }
  }

  @ParameterizedTest
  @CsvSource({"1, 7, false", "-1, 1, false", "-1, 7, true"})
  void runsThatDoNotOverlapAreNotMergedAndTiesKeepTheirOrder(int step, int ties, boolean merges) {
    List<List<String>> rows = new ArrayList<>();
    for (int i = 0; i < 3000; i++) {
      rows.add(List.of("%04x".formatted(5000 + step * (i / ties)), "%04x".formatted(i)));
    }
    SortSchema schema = new SortSchema(List.of(ColumnType.BYTES, ColumnType.BYTES), 2, BY_BYTES);
    ModelRows model = new ModelRows(schema, rows);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      assertEquals(model.sorted(), task.sort(model, CPU, 100));
      assertEquals(30, task.statistics.cpuRuns);
      assertEquals(merges, task.statistics.mergeNanos > 0);
    }
  }

  @Test
  void manyStringColumnsSurviveASpill() {
    ModelRows model =
        ModelRows.random(new Random(1), 3000, Collections.nCopies(40, ColumnType.BYTES), BY_BYTES);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      assertEquals(model.sorted(), task.sort(model, CPU, ANY));
      assertTrue(task.statistics.spilledBytes > 0);
    }
  }

  @Test
  void aRunNeedsNativeMemoryOnlyForItsKeysAnd24BytesARow() {
    List<ColumnType> types = new ArrayList<>(Collections.nCopies(20, ColumnType.BYTES));
    types.add(0, ColumnType.INT64);
    ModelRows model = ModelRows.random(new Random(1), 10_000, types, BY_FIRST);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 1 << 30)) {
      assertEquals(model.sorted(), task.sort(model, CPU, ANY));
      assertEquals(1, task.statistics.cpuRuns);
      assertTrue(task.statistics.peakNativeBytes <= (8 + 24) * 10_000 + (20 << 10));
    }
  }

  @Test
  void aRunEndsWhereTheHeapDoesAndIsSpilledOnlyOnceSorted() {
    ModelRows model = ModelRows.random(new Random(1), 300_000, List.of(ColumnType.INT64), BY_FIRST);
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 2 << 20)) {
      assertEquals(model.sorted(), task.sort(model, CPU, ANY));
      assertTrue(
          task.statistics.cpuRuns > 1 && task.statistics.cpuRuns < 8,
          task.statistics.cpuRuns + " runs");
      long rowAndKeyBytes = 24 + 9;
      assertTrue(task.statistics.spilledBytes <= rowAndKeyBytes * 300_000);
    }
  }

  @Test
  void rowsThatAreBeingReadGiveUpTheirMemoryWhenAsked() {
    ModelRows model = ModelRows.random(new Random(1), 200_000, List.of(ColumnType.INT64), BY_FIRST);
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, ANY), model.schema(), null)) {
      model.feed(engine.allocator(), 4096, sorter::add);
      sorter.finish();
      RowBatch batch = new RowBatch();
      sorter.next(batch);
      long held = task.heap.used;
      assertTrue(task.store.spiller.spill(Long.MAX_VALUE) > held * 3 / 4);
      List<List<String>> read = model.read(batch);
      read.addAll(model.read(sorter));
      assertEquals(model.sorted(), read);
    }
  }

  @Test
  void aCancelledMergeStopsAndLeaksNothing() {
    ModelRows model = ModelRows.random(new Random(1), 5000, List.of(ColumnType.INT64), BY_FIRST);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, 100), model.schema(), null)) {
      model.feed(engine.allocator(), 100, sorter::add);
      task.store.spiller.spill(Long.MAX_VALUE);
      sorter.finish();
      task.cancelled = true;
      assertThrows(CancellationException.class, () -> model.read(sorter));
    }
  }

  @Test
  void aRowPastTheLimitIsRefusedBeforeItIsCopied() {
    try (Engine engine = smallEngine();
        Batch batch = new Batch(List.of(ColumnType.BYTES), engine.allocator())) {
      var error = assertThrows(IllegalArgumentException.class, () -> batch.reserve(0, 600 << 20));
      assertTrue(error.getMessage().contains("up to 512 MiB"), error.getMessage());
    }
  }

  @Test
  void rowsCannotBeReadFromASlabThatHasGoneBackToThePool() {
    ModelRows model = ModelRows.random(new Random(1), 100, List.of(ColumnType.INT64), BY_FIRST);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, ANY), model.schema(), null)) {
      model.feed(engine.allocator(), 100, sorter::add);
      sorter.finish();
      task.memory.close();
      assertThrows(IllegalStateException.class, () -> model.read(sorter));
    }
  }

  @Test
  void keysFarLargerThanTheirRowsAreMergedInBoundedMemory() {
    List<List<String>> rows =
        IntStream.range(0, 600)
            .mapToObj(
                i -> List.of("%08x".formatted(i), "%04x".formatted(i * 7 % 600).repeat(10_000)))
            .toList();
    SortSchema schema =
        new SortSchema(
            List.of(ColumnType.INT32, ColumnType.BYTES),
            1,
            List.of(new KeyColumn(1, KeyColumn.Kind.BYTES, false, true)));
    ModelRows model = new ModelRows(schema, rows);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 0);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, ANY), schema, null)) {
      model.feed(engine.allocator(), 10, sorter::add);
      assertEquals(
          model.sorted().stream().map(row -> row.subList(0, 1)).toList(), model.finish(sorter));
      assertTrue(task.statistics.peakNativeBytes <= engine.slabShare());
    }
  }
}
