package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sortie.assess.internal.cli.AssessCommand;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The one jar of {@code assess} runs on this Spark, and reads its logs. */
@Tag("assess")
class AssessJarTest {
  @TempDir Path folder;

  private String logOfASort(boolean withSortie) throws IOException {
    String logs = Files.createDirectory(folder.resolve("logs-" + withSortie)).toString();
    SparkConf conf =
        new SparkConf()
            .set("spark.sortie.enabled", Boolean.toString(withSortie))
            .set("spark.eventLog.enabled", "true")
            .set("spark.eventLog.rolling.enabled", "true")
            .set("spark.eventLog.compress", "true")
            .set("spark.eventLog.dir", logs);
    try (SparkSession spark = LocalSpark.start(conf)) {
      spark.sql("SELECT hash(id) k FROM range(9999) ORDER BY k").collectAsList();
    }
    return logs;
  }

  @Test
  void findsTheSortBeforeAndAfter() throws IOException {
    Path json = folder.resolve("found.json");
    assertEquals(
        0,
        AssessCommand.execute(
            "--json=" + json,
            "--html=" + folder.resolve("page.html"),
            logOfASort(false),
            "--after",
            logOfASort(true)));
    JsonNode found = new ObjectMapper().readTree(json.toFile());
    assertEquals(1, found.path("changes").size());
    assertEquals(List.of("9999", "9999", "9999", "9999"), found.findValuesAsText("rows"));
    assertEquals(List.of("READS_ONLY_KEYS", "NONE", "NONE"), found.findValuesAsText("sampling"));
    assertTrue(found.toString().contains("taken by Sortie, on the"));
  }
}
