package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertLinesMatch;

import java.io.IOException;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Netty without Unsafe, which is its default from Java 25 unless Spark's launcher starts Java. */
@Tag("altered-spark")
class NoArrowMemoryTest {
  @Test
  void oneWarningNamesTheOptionAndQueriesRunOnSpark() throws IOException {
    System.setProperty("io.netty.noUnsafe", "true");
    Dataset<Row> sorted =
        LocalSpark.start(new SparkConf()).sql("SELECT id FROM range(3) ORDER BY -id");
    assertEquals("[[2], [1], [0]]", sorted.collectAsList().toString());
    assertEquals(List.of("Sort", "Exchange"), Operators.of(sorted));
    assertLinesMatch(
        List.of("Sortie leaves every query to Spark: Arrow .*--sun-misc-unsafe-memory-access.*"),
        LocalSpark.warnings(""));
  }
}
