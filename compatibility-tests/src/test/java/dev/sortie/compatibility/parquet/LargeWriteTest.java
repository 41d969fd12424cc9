package dev.sortie.compatibility.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.parquet.files.ParquetFile;
import dev.sortie.kernels.internal.cuda.Gpu;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Narrow rows, on every core. One task's words are long, and shrink so far that its one row group's
 * plain strings pass what 32 bits can count.
 */
@Tag("every-spark")
@Tag("slow")
@Order(4)
class LargeWriteTest {
  private static final long ROWS = Long.getLong("sortie.writes.largeRows", 500_000_000);

  private static final int TASKS = 16;

  @Test
  void halfABillionRowsFromAGpuReadBackWhole() throws IOException {
    String backend = System.getProperty("sortie.writes.backend", "gpu");
    if (backend.equals("gpu")) {
      Gpu.assume();
    }
    try (WriteBench bench = new WriteBench(backend, Map.of("spark.master", "local[*]"))) {
      Dataset<Row> rows =
          bench
              .spark
              .range(0, ROWS, 1, TASKS)
              .selectExpr(
                  "int(if(id < " + ROWS / TASKS + ", -1 - id % 100003, id % 100003)) k",
                  "elt(1 + pmod(hash(id), 3), 'the first of three words', 'the second of three words', 'and the third') word");
      Dataset<Row> sorted = withLongWords(rows.sortWithinPartitions("k"));
      Written written =
          bench.write(
              List.of(folder -> sorted.write().parquet(folder.toString())),
              true,
              WatchedFileSystem.Watcher.NONE);

      assertNull(written.failure());
      assertTrue(
          (backend.equals("gpu") ? written.pagesOnGpu() : written.pagesOnCpu()) >= ROWS / 20_000);
      List<Path> files =
          written.files().values().stream().filter(f -> f.toString().endsWith(".parquet")).toList();
      assertEquals(TASKS, files.size());
      assertEquals(1, new ParquetFile(files.get(0)).rowGroups());
      Dataset<Row> expected = withLongWords(rows);
      Dataset<Row> read = bench.spark.read().parquet(written.folder().toString());
      assertEquals(digest(expected), digest(read));
      assertEquals(digest(expected.where("abs(k) = 777")), digest(read.where("k IN (777, -777)")));
    }
  }

  /** The first task's then average 165 bytes, and take 5.2 GB in all. */
  private static Dataset<Row> withLongWords(Dataset<Row> rows) {
    return rows.selectExpr("k", "if(k < 0, repeat(word, 8), word) word");
  }

  private static Row digest(Dataset<Row> rows) {
    return rows.selectExpr("count(*)", "sum(hash(k, word))").first();
  }
}
