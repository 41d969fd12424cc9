package dev.sortie.command.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the sweep at tiny sizes. It verifies each case itself, or exits with 1. */
@Tag("own-spark")
class SweepCommandTest {
  @TempDir Path data;

  private record Output(int status, String text) {}

  @Test
  void aKnownCaseIsComparedAndLeavesNoFiles() {
    Output output = sweep("--known=throwing-later-key --rows=2000 --repeats=1");
    assertEquals(0, output.status(), output.text());
    assertTrue(output.text().contains("Compared: 1."), output.text());
    assertTrue(
        output.text().contains("bench sweep --known throwing-later-key --rows 2000"),
        output.text());
    assertEquals(0, data.toFile().list().length);
  }

  @Test
  @Tag("slow")
  void drawsOfEveryOperationGiveStockSparksRows() {
    Output output = sweep("--draw=1,3,5,6,11,12,14,18,19 --rows=2000 --repeats=1");
    assertEquals(0, output.status(), output.text());
    assertTrue(output.text().contains("Compared: 9."), output.text());
  }

  @Test
  @Tag("slow")
  void writtenDrawsGiveTheRowsOfSparksWriter() {
    Output output =
        sweep("--draw=1,3,6,8,11,14 --write --against=cpu-sort --rows=2000 --repeats=1");
    assertEquals(0, output.status(), output.text());
    assertTrue(output.text().contains("Compared: 6."), output.text());
  }

  @Test
  @Tag("slow")
  void aBackFillGivesTheRowsOfSparksWindow() {
    Output output = sweep("--known=back-fill --against=cpu-spark-window --rows=2000 --repeats=1");
    assertEquals(0, output.status(), output.text());
    assertTrue(output.text().contains("Compared: 1."), output.text());
  }

  @Test
  @Tag("slow")
  void theSweepGoesOnAfterASideRunsOutOfHeap() {
    // No heap of 1 GiB holds a batch of so many Parquet rows.
    Output output =
        sweep(
            "--known=dictionary-payload,throwing-later-key --rows=2000 --repeats=1 --conf=spark.sql.parquet.columnarReaderBatchSize=500000000");
    assertEquals(0, output.status(), output.text());
    assertTrue(
        output.text().contains("Failures of stock Spark: 1 (dictionary-payload)"), output.text());
    assertTrue(output.text().contains("Compared: 1."), output.text());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --draws=0                   | numbered from 1
          --draw=3,0                  | numbered from 1
          --draws=5 --from=6          | at most --draws
          --known --draw=1            | in one way
          --draw=1 --draws=2          | in one way
          --known=wide                | many-slots-wide-rows
          --rows=5000                 | needs --draw or --known
          --side=stock                | cpu, gpu or auto
          --against=floor             | stock, cpu-sort, gpu-sort
          --known --write             | --write is for draws
          --repeats=0                 | at least 1
          --conf=spark.master=local   | its own slots and heap
          """)
  void aMistakeIsNamed(String arguments, String cause) {
    Output output = sweep(arguments);
    assertEquals(1, output.status());
    assertTrue(output.text().contains(cause), output.text());
  }

  private Output sweep(String arguments) {
    List<String> all = new ArrayList<>(List.of("bench", "sweep", "--data=" + data));
    all.addAll(List.of(arguments.split(" ", -1)));
    PrintStream out = System.out;
    PrintStream err = System.err;
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    System.setOut(new PrintStream(bytes, true, UTF_8));
    System.setErr(System.out);
    try {
      return new Output(SortieCommand.execute(all.toArray(String[]::new)), bytes.toString(UTF_8));
    } finally {
      System.setOut(out);
      System.setErr(err);
    }
  }
}
