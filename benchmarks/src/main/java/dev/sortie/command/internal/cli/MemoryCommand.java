package dev.sortie.command.internal.cli;

import static dev.sortie.command.internal.report.TextTable.ColumnHeading.figure;
import static dev.sortie.command.internal.report.TextTable.ColumnHeading.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.harness.ResidentMemory;
import dev.sortie.command.internal.report.TextTable;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "memory",
    sortOptions = false,
    description =
        "Sorts input far larger than the heap, each side in a JVM of its own, and reports time and"
            + " peak resident memory. Stock Spark's heap is Sortie's heap plus its host budget.")
final class MemoryCommand implements Callable<Integer> {
  private static final int LEAST_HEAP_MIB = 512;
  private static final int LEAST_DEVICE_KIB = 16 << 10;
  private static final int INPUT_PER_DEVICE_BYTE = 100;
  private static final TextTable TABLE =
      TextTable.plain(
          figure("input MiB", 9),
          figure("rows", 11),
          text("side", 8),
          figure("median s", 9),
          figure("ns a row", 10),
          figure("peak MiB", 10),
          figure("over budget", 12));
  private static final List<Workload> WORKLOADS =
      List.of(
          Workload.RECORDS,
          Workload.EVENTS,
          Workload.WRITE_EVENTS,
          Workload.WRITE_PARTITIONED,
          Workload.WRITE_DEDUP,
          Workload.WRITE_ZSTD);

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  CommandSpec command;

  @Option(
      names = {"-s", "--sides"},
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "SIDE",
      description =
          "Any of floor, stock, cpu, gpu, auto; and cpu-sort and gpu-sort, which keep Spark's Parquet writer. Default: stock,cpu.")
  List<Side> sides = List.of(Side.STOCK, Side.CPU);

  @Option(
      names = {"-w", "--workload"},
      paramLabel = "NAME",
      converter = BenchCommand.WorkloadName.class,
      description =
          "Any of records, events, write-events, write-partitioned, write-dedup, write-zstd. Default: records.")
  Workload workload = Workload.RECORDS;

  @Option(
      names = "--default-settings",
      description = "Give every side the same heap, and set no budget and no partitions.")
  boolean defaultSettings;

  @Option(
      names = "--sizes",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "N",
      description = "Sizes of the input, in heaps. Default: 1,10.")
  List<Integer> sizes = List.of(1, 10);

  @Option(
      names = "--heap-mib",
      paramLabel = "N",
      description = "Sortie's heap. Default: 256 a core, and at least 512.")
  int heapMib = Math.max(LEAST_HEAP_MIB, 256 * Runtime.getRuntime().availableProcessors());

  @Option(
      names = "--host-mib",
      paramLabel = "N",
      description = "Sortie's spark.sortie.memory.host. Default: 64 a core.")
  int hostMib = 64 * Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description =
          "Shuffle partitions. Default: 8 a core; with fewer, stock Spark runs out of heap.")
  int partitions = 8 * Runtime.getRuntime().availableProcessors();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed runs of each side. Default: ${DEFAULT-VALUE}.")
  int repeats = 3;

  @Option(
      names = "--warmups",
      paramLabel = "N",
      description = "Untimed runs after the verified one. Default: ${DEFAULT-VALUE}.")
  int warmups = 0;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "A local folder for the input, shuffle and spills. Default: ${DEFAULT-VALUE}")
  Path data = Path.of(SparkOptions.DEFAULT_DATA);

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (heapMib < LEAST_HEAP_MIB) {
      throw new Failure("--heap-mib must be at least " + LEAST_HEAP_MIB);
    }
    if (hostMib < 1 || partitions < 1 || repeats < 1 || sizes.stream().anyMatch(n -> n < 1)) {
      throw new Failure("--host-mib, --partitions, --repeats and --sizes must be at least 1");
    }
    if (warmups < 0) {
      throw new Failure("--warmups must be at least 0");
    }
    if (!WORKLOADS.contains(workload)) {
      throw new Failure("--workload must be one of " + WORKLOADS);
    }
    for (Side side : sides) {
      if (!workload.runsOn(side)) {
        throw new Failure("the side " + side + " cannot run " + workload);
      }
    }
    if (defaultSettings
        && Stream.of("--host-mib", "--partitions")
            .anyMatch(command.commandLine().getParseResult()::hasMatchedOption)) {
      throw new Failure("--default-settings leaves no room for --host-mib or --partitions");
    }
    int rowBytes =
        workload.isSizedByEvents() ? GeneratedData.EVENT_BYTES : GeneratedData.RECORD_BYTES;
    int besideHeapMib = defaultSettings ? 0 : hostMib;
    List<String> table = new ArrayList<>(List.of(TABLE.head()));
    int status = 0;
    Path json = Files.createTempFile("sortie-memory", ".json");
    try {
      for (int size : sizes) {
        long inputMib = (long) size * heapMib;
        long rows = (inputMib << 20) / rowBytes;
        // The input is made apart, so that making it counts in no side's memory.
        ResidentMemory.peakMib(SortieCommand.class, heapMib, bench(Side.FLOOR, rows, 0, 1, json));
        for (Side side : sides) {
          try {
            table.add(measure(side, inputMib, rows, besideHeapMib, json));
          } catch (Failure e) {
            table.add(TABLE.row(inputMib, rows, side.label(), "failed", "-", "-", "-"));
            status = 1;
          }
        }
      }
    } finally {
      Files.delete(json);
    }
    System.out.printf(
        "The budget is %d MiB: a heap of %d and %d of host memory%n",
        heapMib + besideHeapMib, heapMib, besideHeapMib);
    table.forEach(System.out::println);
    return status;
  }

  private String measure(Side side, long inputMib, long rows, int besideHeapMib, Path json)
      throws IOException, InterruptedException {
    boolean sortie = side.isSortie();
    List<String> arguments = bench(side, rows, warmups, repeats, json);
    arguments.add(
        sortie ? "--conf=spark.sortie.backend=" + side.backend() : "--conf=spark.plugins=");
    if (sortie && !defaultSettings) {
      long deviceKib = Collections.max(sizes) * ((long) heapMib << 10) / INPUT_PER_DEVICE_BYTE;
      arguments.add("--conf=spark.sortie.memory.host=" + hostMib + "m");
      arguments.add(
          "--conf=spark.sortie.memory.device=" + Math.max(deviceKib, LEAST_DEVICE_KIB) + "k");
    }
    long peakMib =
        ResidentMemory.peakMib(
            SortieCommand.class, sortie ? heapMib : heapMib + besideHeapMib, arguments);
    JsonNode result = new ObjectMapper().readTree(json.toFile()).required("results").required(0);
    double seconds = result.required("medianSeconds").asDouble();
    return TABLE.row(
        inputMib,
        rows,
        side.label(),
        String.format(Locale.ROOT, "%.2f", seconds),
        Math.round(seconds * 1e9 / rows),
        peakMib,
        peakMib - heapMib - besideHeapMib);
  }

  private List<String> bench(Side side, long rows, int untimed, int timed, Path json) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "bench",
                "--workloads=" + workload,
                "--sides=" + side,
                (workload.isSizedByEvents() ? "--event-rows=" : "--rows=") + rows,
                "--warmups=" + untimed,
                "--repeats=" + timed,
                "--json=" + json,
                "--data=" + data,
                "--conf=spark.local.dir=" + data.resolve("local")));
    if (!defaultSettings) {
      arguments.add("--conf=spark.sql.shuffle.partitions=" + partitions);
      arguments.add("--conf=spark.sql.adaptive.coalescePartitions.enabled=false");
    }
    return arguments;
  }
}
