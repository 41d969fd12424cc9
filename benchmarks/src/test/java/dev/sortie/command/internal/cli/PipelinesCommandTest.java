package dev.sortie.command.internal.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("own-spark")
@Tag("slow")
class PipelinesCommandTest {
  @TempDir Path folder;

  @Test
  void itsLogHasEachJobForTheJudge() throws IOException {
    String logs = folder.resolve("logs").toString();
    Path table = folder.resolve("jobs.jsonl");
    String data = "--data=" + folder.resolve("data");
    assertEquals(
        0,
        SortieCommand.execute(
            "bench", "pipelines", logs, data, "--seeds=7", "--parts=10", "--rows=1000"));
    assertEquals(0, SortieCommand.execute("bench", "assess", logs, "--table=" + table));
    assertEquals(2, Files.readAllLines(table).size());
  }
}
