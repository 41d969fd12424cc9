package dev.sortie.it;

import static org.apache.spark.sql.functions.col;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Tests on a Spark whose two task slots share so little memory that {@link #large} spills. */
abstract class TightMemory extends OnEachBackend {
  static final long LARGE_ROWS = 500_000;

  @Override
  Map<String, String> startUpSettings() {
    return new HashMap<>(
        Map.of(
            "spark.master", "local[2,2]",
            "spark.testing.memory", Long.toString(32 << 20),
            "spark.testing.reservedMemory", "0",
            "spark.buffer.pageSize", "1m",
            "spark.sortie.memory.host", "16m",
            "spark.sortie.memory.device", "32m"));
  }

  /**
   * About 40 MB, with many ties in {@code k}. Only the whole is sure to spill: a part may fit, if
   * its task happens to run alone.
   */
  final Dataset<Row> large(int partitions) {
    return spark
        .range(0, LARGE_ROWS, 1, partitions)
        .selectExpr("id", "hash(id) % 50000 k", "repeat(hex(xxhash64(id)), 4) s");
  }

  /** Stock Spark's sort is not stable once it spills, so it is told to break ties by position. */
  final Answer stockOrder(Dataset<Row> input) {
    return oracle.stock(() -> Answer.fingerprint(Oracle.stableOrder(input, col("k"))));
  }

  static void assertSpilled(Answer answer) {
    assertTrue(answer.metric(Oracle.SORT, "spillSize") > 0, "nothing was spilled");
  }
}
