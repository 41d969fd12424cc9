package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.parquet.TaskTally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Holds Sortie's writer to Iceberg's over a range of seeds, which system properties choose.
 *
 * <ul>
 *   <li>{@code sortie.iceberg.firstSeed}: 0 by default.
 *   <li>{@code sortie.iceberg.count}: 3 by default.
 *   <li>{@code sortie.writes.backend}: a value of {@code spark.sortie.backend}, {@code cpu} by
 *       default.
 * </ul>
 */
@Tag("iceberg")
@Order(3)
class EqualTablesTest {
  private final long firstSeed = Long.getLong("sortie.iceberg.firstSeed", 0);
  private final int count = Integer.getInteger("sortie.iceberg.count", 3);
  private final String backend = System.getProperty("sortie.writes.backend", "cpu");

  private final Map<String, Integer> tally = new TreeMap<>();
  private final List<String> failures = new ArrayList<>();

  @Test
  void everyTableIsAsIcebergsWriterLeavesIt() throws IOException {
    try (Warehouse warehouse = new Warehouse(backend)) {
      for (long seed = firstSeed; seed < firstSeed + count; seed++) {
        check(warehouse, seed);
      }
      TaskTally tasks = warehouse.tasks;
      tasks.awaitIdle(warehouse.spark.sparkContext());
      System.out.printf(
          "Spark %s, Iceberg %s, %d tables from seed %d, %d failures, %s pages on the GPU and %s on the CPU: %s%n",
          warehouse.spark.version(),
          Warehouse.icebergVersion(),
          count,
          firstSeed,
          failures.size(),
          tasks.pagesOnGpu,
          tasks.pagesOnCpu,
          tally);
      assertEquals(List.of(), failures);
      assertTrue((backend.equals("gpu") ? tasks.pagesOnGpu : tasks.pagesOnCpu).get() > 0);
    }
  }

  private void check(Warehouse warehouse, long seed) {
    TableDraw draw = new TableDraw(seed);
    TableReferee referee = new TableReferee(warehouse, draw);
    try {
      referee.judge();
    } catch (Exception | AssertionError failure) {
      failures.add("seed " + seed);
      System.out.printf(
          "Seed %d: %s%n%s%n",
          seed, StringUtils.abbreviateMiddle(failure.toString(), " ... ", 900), draw);
      Stream.of(ExceptionUtils.getRootCauseStackTrace(failure))
          .filter(line -> !line.contains("org.junit."))
          .limit(7)
          .forEach(line -> System.out.println(StringUtils.abbreviate(line, 200)));
    }
    referee.seen.forEach(what -> tally.merge(what, 1, Integer::sum));
  }
}
