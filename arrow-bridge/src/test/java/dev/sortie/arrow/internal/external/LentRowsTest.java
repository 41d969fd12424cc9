package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.CPU;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Wide rows are given out where they lie, in pages that other sorts will use afterwards. */
class LentRowsTest {
  private static final int ANY = Integer.MAX_VALUE;
  private static final int ROWS = 2000;

  /** Larger blocks would have arrays of their own. */
  private static final int SMALL_BLOCK_ROWS = 40;

  private static final ModelRows MODEL = wideRows(1);
  private static final ModelRows OTHER = wideRows(2);

  private static ModelRows wideRows(long seed) {
    return ModelRows.random(
        new Random(seed),
        ROWS,
        Collections.nCopies(70, ColumnType.INT64),
        List.of(
            new KeyColumn(0, KeyColumn.Kind.SIGNED, false, true),
            new KeyColumn(1, KeyColumn.Kind.SIGNED, true, true)));
  }

  @ParameterizedTest
  @CsvSource({
    "2000, 900, spill",
    "2000, 900, close",
    "2000, 1999, spill",
    "2000, 1999, close",
    "2000, 2000, close",
    "3, 2, spill",
    "3, 2, close"
  })
  void theLastTwoRowsOutliveTheirRun(int limit, int given, String ending) {
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter =
            new ExternalSorter(
                task.context(CPU, ANY),
                MODEL.schema(),
                limit < ROWS ? new TopKSelection(limit, kth -> {}) : null)) {
      MODEL.feed(engine.allocator(), SMALL_BLOCK_ROWS, sorter::add);
      sorter.finish();
      List<RowBatch> batches = List.of(new RowBatch(), new RowBatch());
      for (int row = 0; row < given; row++) {
        sorter.next(batches.get(row % 2));
      }
      if (ending.equals("spill")) {
        task.store.spiller.spill(Long.MAX_VALUE);
      } else {
        sorter.dropOutput();
      }
      try (ExternalSorter other =
          new ExternalSorter(task.context(CPU, ANY), OTHER.schema(), null)) {
        OTHER.feed(engine.allocator(), SMALL_BLOCK_ROWS, other::add);
        assertEquals(OTHER.sorted(), OTHER.finish(other));
      }

      List<List<String>> read = MODEL.read(batches.get(given % 2));
      read.addAll(MODEL.read(batches.get((given + 1) % 2)));
      read.addAll(MODEL.read(sorter));
      assertEquals(MODEL.sorted().subList(given - 2, ending.equals("spill") ? limit : given), read);
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1 << 30})
  void mergedRunsLendTheirRowsToo(long heapBytes) {
    try (Engine engine = new Engine(64 << 20, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, heapBytes)) {
      assertEquals(MODEL.sorted(), task.sort(MODEL, CPU, ROWS / 3));
    }
  }
}
