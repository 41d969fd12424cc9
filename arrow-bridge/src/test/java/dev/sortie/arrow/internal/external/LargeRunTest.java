package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static dev.sortie.arrow.internal.external.ExternalSorterTest.smallEngine;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.run.TieOrder;
import dev.sortie.arrow.internal.run.TiedGroup;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Sorts on the CPU whose keys outgrow the smallest native budget. */
class LargeRunTest {
  private static final int ANY = Integer.MAX_VALUE;
  private static final List<KeyColumn> BY_FIRST =
      List.of(new KeyColumn(0, KeyColumn.Kind.BYTES, false, true));

  /** The last keys may be left to a tie-breaker, and the others be columns beside the row. */
  @Property(tries = 16, seed = "1", shrinking = ShrinkingMode.OFF)
  void keysInOrBesideTheRowsGiveAStableOrder(@ForAll long seed) {
    Random random = new Random(seed);
    ModelRows model = ModelRows.random(random, 45_000);
    int keys = model.schema().keys().size();
    int columnKeys = random.nextBoolean() ? keys : random.nextInt(keys + 1);
    ModelRows input = withKeys(model, columnKeys, random);
    boolean isUnordered = random.nextBoolean();
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, random.nextInt(4) == 0 ? 1 << 20 : 1 << 30);
        ExternalSorter sorter =
            isUnordered
                ? ExternalSorter.ofUnorderedInput(task.context(CPU, ANY), input.schema())
                : new ExternalSorter(task.context(CPU, ANY), input.schema(), null)) {
      if (columnKeys < keys) {
        sorter.breakTiesWith(new ModelBreaker(model));
      }
      for (int third : isUnordered ? List.of(2, 0, 1) : List.of(0, 1, 2)) {
        if (isUnordered) {
          sorter.setOrigin(third);
        }
        new ModelRows(input.schema(), input.rows().subList(15_000 * third, 15_000 * (third + 1)))
            .feed(engine.allocator(), 4096, sorter::add);
      }
      sorter.finish();
      RowBatch first = new RowBatch();
      sorter.next(first);
      List<List<String>> read = model.read(first);
      if (random.nextBoolean()) {
        task.store.spiller.spill(Long.MAX_VALUE);
      }
      read.addAll(model.read(sorter));
      assertTrue(model.sorted().equals(read), input.schema().toString());
    }
  }

  private static ModelRows withKeys(ModelRows model, int count, Random random) {
    SortSchema schema = model.schema();
    List<ColumnType> types = new ArrayList<>(schema.columns());
    List<Integer> copied = new ArrayList<>();
    List<KeyColumn> keys = new ArrayList<>();
    for (KeyColumn key : schema.keys().subList(0, count)) {
      boolean isField = random.nextBoolean();
      keys.add(isField ? key : key.at(types.size()));
      if (!isField) {
        types.add(types.get(key.column()));
        copied.add(key.column());
      }
    }
    return new ModelRows(
        new SortSchema(types, schema.rowColumns(), keys),
        model.rows().stream()
            .map(row -> Stream.concat(row.stream(), copied.stream().map(row::get)).toList())
            .toList());
  }

  private record ModelBreaker(ModelRows model) implements TieOrder {
    @Override
    public void sort(TiedGroup group, int wanted) {
      record Numbered(int number, List<String> row) {}
      RowBatch batch = new RowBatch();
      List<Numbered> rows = new ArrayList<>();
      for (int number : Arrays.copyOf(group.rows(), group.size())) {
        batch.borrow(group.array(number), group.start(number), group.length(number));
        rows.add(new Numbered(number, model.read(batch).get(0)));
      }
      rows.sort(
          Comparator.comparing(Numbered::row, model.comparator())
              .thenComparing(Numbered::number, group::compareInput));
      IntStream.range(0, wanted).forEach(i -> group.rows()[i] = rows.get(i).number());
    }

    @Override
    public int compare(RowBatch left, RowBatch right) {
      return model.comparator().compare(model.read(left).get(0), model.read(right).get(0));
    }
  }

  /** Random keys of that length, of so many values, in rows that hold little else. */
  private static ModelRows longKeys(int rows, int keyBytes, int values) {
    Random random = new Random(1);
    String[] keys = new String[values];
    byte[] bytes = new byte[keyBytes];
    for (int i = 0; i < values; i++) {
      random.nextBytes(bytes);
      keys[i] = HexFormat.of().formatHex(bytes);
    }
    return new ModelRows(
        new SortSchema(List.of(ColumnType.BYTES, ColumnType.INT32), 2, BY_FIRST),
        IntStream.range(0, rows)
            .mapToObj(i -> List.of(keys[i % values], HexFormat.of().toHexDigits(i)))
            .toList());
  }

  @ParameterizedTest
  @CsvSource({"100000, 8, 100000", "100000, 8, 1", "20000, 256, 2", "600, 20000, 600"})
  void rowsThatFitTheHeapAreOneRunWithinTheBudgetAndDrawNoAdvice(
      int rows, int keyBytes, int values) {
    ModelRows model = longKeys(rows, keyBytes, values);
    try (Engine engine = new Engine(Engine.MIN_TASK_BYTES, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30)) {
      assertTrue(model.sorted().equals(task.sort(model, CPU, ANY)));
      assertEquals(1, task.statistics.cpuRuns);
      assertTrue(task.statistics.peakNativeBytes <= engine.slabShare());
      assertEquals(0, task.statistics.wantedHostBudget);
    }
  }

  @Test
  void aLongKeyIsSpilledOnceAndHardlyMoreRowsThanOutgrowTheHeap() {
    int rows = 16_000;
    long rowBytes = 24 + 1000;
    long heap = 8 << 20;
    ModelRows model = longKeys(rows, 1000, rows);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, heap)) {
      assertTrue(model.sorted().equals(task.sort(model, CPU, ANY)));
      long spilled = task.statistics.spilledBytes;
      assertTrue(spilled > 0 && spilled < rows * rowBytes - heap / 2, spilled + " bytes");
    }
  }

  @Test
  void rangesThatAreNotYetSortedSpillForAnotherThreadWhileTheSlabIsInUse() {
    ModelRows model = longKeys(100_000, 8, 5000);
    try (Engine engine = smallEngine();
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter = new ExternalSorter(task.context(CPU, ANY), model.schema(), null)) {
      model.feed(engine.allocator(), 4096, sorter::add);
      sorter.finish();
      long held = task.heap.used;
      synchronized (task.memory) {
        long freed =
            CompletableFuture.supplyAsync(
                    () -> task.store.spiller.spill(Long.MAX_VALUE),
                    work -> new Thread(work).start())
                .join();
        assertTrue(freed > held * 3 / 4, freed + " of " + held);
      }
      assertTrue(model.sorted().equals(model.read(sorter)));
    }
  }
}
