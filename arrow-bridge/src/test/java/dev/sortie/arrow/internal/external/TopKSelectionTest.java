package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopKSelectionTest {
  private static final List<KeyColumn> BY_FIRST =
      List.of(KeyColumn.ascending(0, KeyColumn.Kind.SIGNED));
  private static final List<KeyColumn> BY_BYTES =
      List.of(KeyColumn.ascending(0, KeyColumn.Kind.BYTES));

  @Test
  void rowsThatOutgrowARunStillSetAThresholdAndTakeMemoryByK() {
    int k = 5000;
    ModelRows model = ModelRows.random(new Random(1), 200_000, List.of(ColumnType.INT64), BY_FIRST);
    List<List<String>> sorted = model.sorted();
    List<List<String>> thresholds = new ArrayList<>();
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, 1 << 20);
        ExternalSorter sorter =
            new ExternalSorter(
                task.context(CPU, k / 5),
                model.schema(),
                new TopKSelection(k, row -> thresholds.addAll(model.read(row))))) {
      model.feed(engine.allocator(), 1000, sorter::add);
      assertEquals(sorted.subList(0, k), model.finish(sorter));
      assertEquals(0, task.statistics.spilledBytes);
    }
    List<String> last = thresholds.get(thresholds.size() - 1);
    assertTrue(model.comparator().compare(last, sorted.get(k - 1)) >= 0);
    assertTrue(model.comparator().compare(last, sorted.get(2 * k)) <= 0);
  }

  @Test
  void aSmallKHoldsFewWideRows() {
    List<List<String>> rows =
        IntStream.range(0, 1000)
            .mapToObj(i -> List.of("%04x".formatted(i * 7 % 1000), "ab".repeat(20_000)))
            .toList();
    ModelRows model =
        new ModelRows(
            new SortSchema(List.of(ColumnType.BYTES, ColumnType.BYTES), 2, BY_BYTES), rows);
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter =
            new ExternalSorter(
                task.context(CPU, Integer.MAX_VALUE),
                model.schema(),
                new TopKSelection(3, row -> {}))) {
      model.feed(engine.allocator(), 10, sorter::add);
      assertEquals(model.sorted().subList(0, 3), model.finish(sorter));
      assertTrue(task.statistics.peakHeapBytes < 4 << 20, task.statistics.peakHeapBytes + " bytes");
    }
  }
}
