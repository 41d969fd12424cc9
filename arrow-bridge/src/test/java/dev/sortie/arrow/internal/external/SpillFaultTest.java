package dev.sortie.arrow.internal.external;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.batch.ModelRows;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.Engine;
import dev.sortie.arrow.internal.task.TestTask;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

class SpillFaultTest {
  private static final ModelRows MODEL =
      ModelRows.random(
          new Random(7),
          600,
          List.of(ColumnType.INT64, ColumnType.BYTES),
          List.of(new KeyColumn(1, KeyColumn.Kind.BYTES, true, true)));

  /** Sorts in several runs, with everything spilled after each batch in or out. */
  static List<List<String>> sortThroughDisk(
      TestTask task, ModelRows model, BackendChoice backend, Runnable afterInput) {
    try (ExternalSorter sorter =
        new ExternalSorter(task.context(backend, 200), model.schema(), null)) {
      model.feed(
          task.memory.engine().allocator(),
          100,
          view -> {
            sorter.add(view);
            task.store.spiller.spill(Long.MAX_VALUE);
          });
      afterInput.run();
      return model.finish(sorter);
    }
  }

  @Test
  void aDamagedFileIsAnErrorThatSaysHow() {
    assertDamageIsFound(bytes -> Arrays.copyOf(bytes, bytes.length - 1), "is truncated");
    assertDamageIsFound(
        bytes -> {
          bytes[bytes.length - 1] ^= 1;
          return bytes;
        },
        "is corrupt");
  }

  private static void assertDamageIsFound(UnaryOperator<byte[]> damage, String expected) {
    try (Engine engine = ExternalSorterTest.smallEngine();
        TestTask task = new TestTask(engine, 0)) {
      Runnable damageFiles =
          () -> task.files.stream().filter(Files::exists).forEach(f -> rewrite(f, damage));
      var error =
          assertThrows(
              UncheckedIOException.class,
              () -> sortThroughDisk(task, MODEL, BackendChoice.CPU, damageFiles));
      assertTrue(error.getMessage().contains(expected), error.getMessage());
    }
  }

  private static void rewrite(Path file, UnaryOperator<byte[]> change) {
    try {
      Files.write(file, change.apply(Files.readAllBytes(file)));
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  @Test
  void everyFailedWriteIsAClearErrorAndLeaksNothing() {
    assertEveryFailedWriteIsClear(BackendChoice.CPU);
  }

  static void assertEveryFailedWriteIsClear(BackendChoice backend) {
    for (int n = 1; ; n++) {
      try (Engine engine = ExternalSorterTest.smallEngine();
          TestTask task = new TestTask(engine, 0)) {
        task.failWrite = n;
        try {
          assertEquals(MODEL.sorted(), sortThroughDisk(task, MODEL, backend, () -> {}));
          assertTrue(task.failWrite > 0 && n > 6, "a failed write went unnoticed");
          return;
        } catch (UncheckedIOException e) {
          assertTrue(e.getMessage().matches("Sortie could not write .*No space left on device"));
        }
      }
    }
  }
}
