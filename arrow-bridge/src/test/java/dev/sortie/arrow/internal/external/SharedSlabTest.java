package dev.sortie.arrow.internal.external;

import static dev.sortie.arrow.internal.device.BackendChoice.GPU;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.metrics.Notices;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.cuda.FakeDriver;
import dev.sortie.kernels.internal.cuda.OnFakeDriver;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A write takes the end of a slab of 1 MiB, in which a GPU has left most of its sorted rows. */
@OnFakeDriver
class SharedSlabTest {
  private static final int ASIDE_BYTES = 200 << 10;
  private static final ModelRows MODEL =
      ModelRows.random(
          new Random(1),
          4200,
          Collections.nCopies(31, ColumnType.INT64),
          List.of(new KeyColumn(0, KeyColumn.Kind.SIGNED, false, true)));

  @ParameterizedTest
  @CsvSource({"1, false", "1, true", "3900, false"})
  void onlyTheRowsInItsWayMoveOutAndAllKeepTheirOrder(int readBefore, boolean isClaimedAgain) {
    FakeDriver.ofThisProcess();
    try (Engine engine = new Engine(Engine.MIN_TASK_BYTES, 0, 1, new Notices() {});
        TestTask task = new TestTask(engine, 1 << 30);
        ExternalSorter sorter =
            new ExternalSorter(task.context(GPU, Integer.MAX_VALUE), MODEL.schema(), null)) {
      MODEL.feed(engine.allocator(), 1000, sorter::add);
      sorter.finish();
      List<List<String>> read = new ArrayList<>();
      for (RowBatch batch = new RowBatch(); read.size() < readBefore; ) {
        sorter.next(batch);
        read.addAll(MODEL.read(batch));
      }

      TaskSlab.SlabEnd end = task.memory.setAside(ASIDE_BYTES).orElseThrow();
      Memory.fill(end.address(), end.bytes(), (byte) 0x5a);
      task.store.spiller.spill(Long.MAX_VALUE);
      long waitingBytes = task.statistics.spilledBytes;
      assertTrue(waitingBytes < 2 * ASIDE_BYTES, waitingBytes + " bytes in the store");
      if (isClaimedAgain) {
        long bytes = task.memory.slabLimit();
        Memory.fill(task.memory.claim(bytes).address, bytes, (byte) 0x5a);
      }
      read.addAll(MODEL.read(sorter));
      assertEquals(MODEL.sorted(), read);
    }
  }
}
