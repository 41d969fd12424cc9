package dev.sortie.command.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.command.internal.harness.OperatorMetrics;
import dev.sortie.command.internal.report.Report;
import dev.sortie.command.internal.report.SideResult;
import dev.sortie.command.internal.verify.WrittenFiles;
import dev.sortie.command.internal.workload.TpchJob;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.examples.terasort.TeraGen;
import org.apache.hadoop.examples.terasort.TeraValidate;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the command at tiny sizes. It verifies each side's output itself, or exits with 1. */
@Tag("own-spark")
class BenchCommandTest {
  @TempDir static Path data;
  @TempDir Path folder;

  @Test
  @Tag("slow")
  void everyJobRunsOnSortie() throws IOException {
    List<SideResult> results =
        bench(
            "-w=longs,lineitem,longs-within,lineitem-within,comment,window,join,topk,write,records,"
                + "terasort-skewed,wide,iceberg,tpch,global-rank,csv,iceberg-zorder,delta-zorder,"
                + "iceberg-append,iceberg-compact,"
                + "write-dedup,write-zstd,write-lineitem,write-wide",
            "--event-rows=200000",
            "--queries=13",
            "-s=floor,cpu");

    List<SideResult> sortie =
        results.stream().filter(result -> result.side().equals("cpu")).toList();
    assertEquals(25, sortie.size());
    assertEquals(49, results.size(), "all but TPC-H have a floor");
    for (SideResult result : sortie) {
      assertTrue(OperatorMetrics.total(result.operators(), "cpuRuns") > 0, result.workload());
    }
  }

  @Test
  void theEventsJobsReportEachSidesShuffleBytes() throws IOException {
    List<SideResult> results =
        bench(
            "-w=events,events-filtered,events-dedup,events-sessions,write-events,write-partitioned",
            "-s=floor,stock,cpu",
            "--event-rows=2000");
    assertEquals(18, results.size());
    for (SideResult result : results) {
      String run = result.workload() + " on " + result.side();
      boolean shuffles =
          !result.side().equals("floor") && !result.workload().equals("write-partitioned");
      assertEquals(shuffles, result.shuffleBytes() > 0, run);
      assertEquals(
          result.side().equals("cpu"),
          OperatorMetrics.total(result.operators(), "cpuRuns") > 0,
          run);
    }
  }

  @Test
  void theJobsOfWindowsAndAggregatesAreVerified() throws IOException {
    List<SideResult> results =
        bench(
            "-w=running,events-moving,write-sessions,write-distinct,write-latest",
            "-s=cpu",
            "--event-rows=2000");
    assertEquals(5, results.size());
    for (SideResult result : results) {
      assertTrue(OperatorMetrics.total(result.operators(), "cpuRuns") > 0, result.workload());
    }
  }

  @Test
  void aWriteReportsItsFilesAndWhoseWriterMadeThem() throws IOException {
    List<SideResult> results =
        bench("-w=write-nested", "-s=stock,cpu,cpu-sort", "--event-rows=2000");

    assertEquals(
        List.of("stock", "cpu", "cpu-sort"), results.stream().map(SideResult::side).toList());
    for (SideResult result : results) {
      WrittenFiles files = result.files();
      assertTrue(files.count() > 0 && files.rowGroups() == files.count(), files.toString());
      assertEquals(result.side().equals("cpu") ? files.count() : 0, files.bySortie());
      assertEquals(1, result.bytesOverStock(), 0.03);
    }
  }

  @Test
  @Tag("slow")
  void smallSortsRunTenTimesARepeat() throws IOException {
    List<SideResult> results = bench("-w=small", "-s=auto");

    assertEquals(
        List.of("small-1000", "small-10000", "small-100000", "small-1000000"),
        results.stream().map(SideResult::workload).toList());
    results.forEach(result -> assertEquals(10, result.seconds().size()));
  }

  @Test
  void teraGensRecordsComeOutAsTeraValidateWants() throws Exception {
    Path unsorted = folder.resolve("unsorted");
    Path sorted = folder.resolve("sorted");
    hadoop(new TeraGen(), "5000", unsorted);

    bench(
        "-w=terasort",
        "-s=cpu",
        "--tera-input=" + unsorted,
        "--tera-output=" + sorted,
        "--conf=spark.sql.files.maxPartitionBytes=77777",
        "--conf=spark.sql.adaptive.coalescePartitions.enabled=false");

    List<String> before = teraValidate(unsorted);
    assertTrue(before.stream().anyMatch(line -> line.startsWith("error")), "it sees disorder");
    assertEquals(
        before.stream().filter(line -> line.startsWith("checksum")).toList(), teraValidate(sorted));
    try (Stream<Path> files = Files.list(sorted)) {
      assertEquals(3, files.filter(file -> file.toFile().getName().startsWith("part-")).count());
    }
  }

  @Test
  @Tag("slow")
  void aFreshJvmRunsTheFirstQuery() throws IOException {
    List<SideResult> results = bench("-w=longs", "-s=auto", "--fresh-jvm", "--no-verify");

    assertEquals(1, results.size());
    assertTrue(OperatorMetrics.total(results.get(0).operators(), "runs") > 0);
  }

  @Test
  @Tag("slow")
  void allOfTpchGivesStockSparksRows() throws IOException {
    assertEquals(TpchJob.QUERIES, bench("-w=tpch", "-s=auto").size());
  }

  @Test
  @Tag("slow")
  void thePeersRunBesideStockSpark() throws IOException {
    List<SideResult> results = bench("-w=lineitem", "-s=stock,comet,duckdb");

    assertEquals(
        List.of("stock", "comet", "duckdb"), results.stream().map(SideResult::side).toList());
    assertEquals("CometSort", results.get(1).operators().get(0).operator());
  }

  @Test
  @Tag("slow")
  void duckDbWritesSparksRows() throws IOException {
    List<SideResult> results =
        bench(
            "-w=write-events,write-partitioned,write-dedup,write-distinct,write-latest,"
                + "write-sessions,write-zstd,write-lineitem,write-nested,write-wide",
            "-s=duckdb",
            "--event-rows=2000");

    assertEquals(10, results.size());
    for (SideResult result : results) {
      assertTrue(result.files().rowGroups() > 0, result.workload());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          -w=tpch --queries=23                     | from 1 to 22
          -w=events --event-rows=19                | at least 1000
          -w=longs --queries=1                     | --workloads tpch
          -w=longs --tera-input=x                  | --workloads terasort
          -w=terasort --tera-output=x --no-verify  | keeps a verified run
          -w=terasort --tera-output=x -s=stock     | needs such a side
          -w=tpch -s=floor,duckdb                  | none of these sides can run tpch
          -w=longs -s=cpu-sort                     | none of these sides can run longs
          memory -w=events -s=cpu-sort             | cpu-sort cannot run events
          -w=iceberg --fresh-jvm                   | --fresh-jvm cannot go with
          report no-such.json                      | there is no file no-such.json
          report pom.xml                           | was not written by 'bench --json'
          """)
  void aMistakeIsNamed(String arguments, String cause) {
    PrintStream original = System.err;
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    System.setErr(new PrintStream(errors, true, UTF_8));
    try {
      assertEquals(1, SortieCommand.execute(("bench " + arguments).split(" ", -1)));
    } finally {
      System.setErr(original);
    }
    assertTrue(errors.toString(UTF_8).contains(cause), errors.toString(UTF_8));
  }

  private List<SideResult> bench(String... arguments) throws IOException {
    Path json = folder.resolve("results.json");
    List<String> all = new ArrayList<>(List.of("bench", "--data=" + data, "--json=" + json));
    all.addAll(List.of("--rows=2000", "--scale=0.002", "--warmups=0", "--repeats=1"));
    all.addAll(List.of("--conf=spark.master=local[2]", "--conf=spark.sql.shuffle.partitions=3"));
    all.addAll(List.of(arguments));
    assertEquals(0, SortieCommand.execute(all.toArray(String[]::new)));
    return Report.read(json).results();
  }

  private List<String> teraValidate(Path records) throws Exception {
    Path report = records.resolveSibling(records.getFileName() + "-report");
    hadoop(new TeraValidate(), records.toString(), report);
    return Files.readAllLines(report.resolve("part-r-00000"));
  }

  private void hadoop(Tool tool, String input, Path output) throws Exception {
    Configuration local = new Configuration();
    local.set("hadoop.tmp.dir", folder.resolve("hadoop").toString());
    local.set("mapreduce.jobtracker.staging.root.dir", folder.resolve("staging").toString());
    local.setInt("mapreduce.client.completion.pollinterval", 50);
    local.setInt("mapreduce.task.io.sort.mb", 4);
    assertEquals(0, ToolRunner.run(local, tool, new String[] {input, output.toString()}));
  }
}
