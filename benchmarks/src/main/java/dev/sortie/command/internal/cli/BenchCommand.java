package dev.sortie.command.internal.cli;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.harness.Contestants;
import dev.sortie.command.internal.harness.OperatorMetrics;
import dev.sortie.command.internal.harness.Race;
import dev.sortie.command.internal.harness.Timing;
import dev.sortie.command.internal.report.Environment;
import dev.sortie.command.internal.report.Report;
import dev.sortie.command.internal.report.ResultTable;
import dev.sortie.command.internal.report.SideResult;
import dev.sortie.command.internal.spark.Library;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.workload.Job;
import dev.sortie.command.internal.workload.Jobs;
import dev.sortie.command.internal.workload.TpchJob;
import dev.sortie.command.internal.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    sortOptions = false,
    subcommands = {
      ReportCommand.class,
      MemoryCommand.class,
      SweepCommand.class,
      PipelinesCommand.class,
      CalibrationCommand.class,
      LongSortCommand.class
    },
    footer = "  kernels  Times the GPU kernels beside CUB; it needs nvcc and a GPU.",
    description =
        "Times the floor (the job with no sort), stock Spark, and Sortie on the CPU and the GPU, side by side.")
final class BenchCommand implements Callable<Integer> {
  // The defaults are 20 million rows and scale 0.5 up to 3 cores, and five times that on 16.
  private static final long LEAST_ROWS = 20_000_000;
  private static final long ROWS_PER_CORE = 6_250_000;
  private static final double ROWS_PER_SCALE = 40_000_000;

  // The default is 2 million events up to 5 cores, and 6.4 million on 16.
  private static final long LEAST_EVENTS = 2_000_000;
  private static final long EVENTS_PER_CORE = 400_000;

  private static final List<Side> DEFAULT_SIDES =
      List.of(Side.FLOOR, Side.STOCK, Side.CPU, Side.GPU);

  @Option(
      names = {"-w", "--workloads"},
      split = ",",
      paramLabel = "NAME",
      converter = WorkloadName.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: write-events to write-wide.")
  List<Workload> workloads = List.copyOf(EnumSet.range(Workload.WRITE_EVENTS, Workload.WRITE_WIDE));

  @Option(
      names = {"-s", "--sides"},
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "SIDE",
      description =
          "Any of floor, stock, cpu, gpu, auto, comet, duckdb; cpu-sort and gpu-sort, which keep Spark's Parquet writer; and cpu-spark-window and gpu-spark-window, which keep its window. Default: floor, stock, cpu, and gpu if there is one.")
  @Nullable List<Side> sides;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "Rows of longs, records and terasort; wide has a hundredth. Default: 6.25 million a core, and at least 20 million.")
  @Nullable Long rows;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "TPC-H scale factor. Default: 2.5 for 16 cores, and at least 0.5.")
  @Nullable Double scale;

  @Option(
      names = "--event-rows",
      paramLabel = "N",
      description =
          "Rows of the events table; write-nested has half. Default: 400,000 a core, and at least 2 million.")
  @Nullable Long eventRows;

  @Option(
      names = "--queries",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "N",
      description = "Which of tpch's queries to run. Default: all 22.")
  @Nullable List<Integer> queries;

  @Option(
      names = "--tera-input",
      paramLabel = "DIR",
      description = "Records for terasort, such as TeraGen's. Default: generated ones.")
  @Nullable String teraInput;

  @Option(
      names = "--tera-output",
      paramLabel = "DIR",
      description = "A new folder in which to keep Sortie's verified terasort output.")
  @Nullable String teraOutput;

  @Option(
      names = "--fresh-jvm",
      description = "Make each run the first query of a new JVM, with no warm-ups.")
  boolean freshJvms;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed runs of each side. Default: ${DEFAULT-VALUE}.")
  int repeats = 3;

  @Option(
      names = "--warmups",
      paramLabel = "N",
      description = "Untimed runs after the verified one. Default: ${DEFAULT-VALUE}.")
  int warmups = 1;

  @Option(
      names = "--no-verify",
      description = "Leave out the verified run, as when profiling. The report says so.")
  boolean unverified;

  @Option(
      names = "--metrics",
      description = "Print the metrics of each side's sorts and exchanges.")
  boolean metrics;

  @Option(
      names = "--json",
      paramLabel = "FILE",
      description = "Write the results, hardware and settings to this file.")
  @Nullable Path json;

  @Mixin SparkOptions sparkOptions = new SparkOptions();

  static final class WorkloadName implements ITypeConverter<Workload> {
    @Override
    public Workload convert(String name) {
      return Workload.named(name);
    }
  }

  @Override
  public Integer call() throws IOException, SQLException {
    checkOptions();
    SparkConf conf = sparkOptions.conf("sortie bench");
    checkSides(conf);
    tableFormats().forEach(format -> format.install(conf));
    try (SparkSession spark = SparkSession.builder().config(conf).getOrCreate();
        Jobs jobs = new Jobs(spark, inputs(spark));
        Contestants contestants = new Contestants(spark, conf, jobs, freshJvms)) {
      if (workloads.stream().anyMatch(Workload::readsLineitem)) {
        jobs.data.prepareLineitem();
      }
      List<Side> running = chooseSides(spark);
      // All data is made first, so that none is being made while something is timed.
      Map<Race, Workload> races = new LinkedHashMap<>();
      for (Workload workload : new LinkedHashSet<>(workloads)) {
        List<Side> able = running.stream().filter(workload::runsOn).toList();
        for (Map.Entry<String, Supplier<Job>> named : jobs.of(workload).entrySet()) {
          String name = named.getKey();
          Job job = named.getValue().get();
          races.put(
              new Race(name, able, side -> contestants.of(side, workload, name, job)), workload);
        }
      }

      Report report =
          new Report(Environment.of(spark), method(jobs.inputs, running), new ArrayList<>());
      report.heading().forEach(System.out::println);
      System.out.println(report.method().command());
      for (Map.Entry<Race, Workload> race : races.entrySet()) {
        measure(race.getKey(), race.getValue(), report);
      }
      if (races.size() > 1) {
        System.out.print("\nAll results:\n" + ResultTable.full(report.results()));
      }
    }
    return 0;
  }

  private List<Library> tableFormats() {
    return workloads.stream().flatMap(each -> each.tableFormat().stream()).distinct().toList();
  }

  private void measure(Race race, Workload workload, Report report) throws IOException {
    if (!unverified) {
      race.verify();
    }
    int runs = workload.runsPerRepeat();
    Map<Side, Timing> timings =
        freshJvms ? race.time(0, repeats) : race.time(warmups * runs, repeats * runs);
    List<SideResult> results =
        timings.keySet().stream().map(side -> SideResult.of(race.name(), side, timings)).toList();
    System.out.print(ResultTable.full(results));
    for (SideResult result : results) {
      if (OperatorMetrics.total(result.operators(), "spillSize") > 0) {
        System.out.printf(
            "  %s spilled to disk; to compare sorts in memory, raise the heap%n", result.side());
      }
    }
    if (metrics) {
      for (SideResult result : results) {
        for (OperatorMetrics each : result.operators()) {
          System.out.printf("  %s: %s %s%n", result.side(), each.operator(), each.metrics());
        }
      }
    }
    report.results().addAll(results);
    if (json != null) {
      report.write(json);
    }
  }

  private Jobs.InputSpec inputs(SparkSession spark) {
    int cores = spark.sparkContext().defaultParallelism();
    long defaultRows = Math.max(LEAST_ROWS, ROWS_PER_CORE * cores);
    return new Jobs.InputSpec(
        sparkOptions.data,
        Objects.requireNonNullElse(rows, defaultRows),
        Objects.requireNonNullElse(scale, defaultRows / ROWS_PER_SCALE),
        Objects.requireNonNullElse(eventRows, Math.max(LEAST_EVENTS, EVENTS_PER_CORE * cores)),
        queries == null ? IntStream.rangeClosed(1, TpchJob.QUERIES).boxed().toList() : queries,
        teraInput,
        teraOutput);
  }

  private Report.Procedure method(Jobs.InputSpec inputs, List<Side> running) {
    String command =
        String.format(
            Locale.ROOT,
            "bin/sortie bench -w %s -s %s --rows %d --scale %s%s --repeats %d %s%s%s%s",
            StringUtils.join(workloads, ','),
            StringUtils.join(running.stream().map(Side::label).toList(), ','),
            inputs.rows(),
            inputs.scale(),
            workloads.stream().anyMatch(Workload::isSizedByEvents)
                ? " --event-rows " + inputs.eventRows()
                : "",
            repeats,
            freshJvms ? "--fresh-jvm" : "--warmups " + warmups,
            queries == null ? "" : " --queries " + StringUtils.join(queries, ','),
            teraInput == null ? "" : " --tera-input " + teraInput,
            sparkOptions.flags());
    Map<Library, Boolean> used =
        Map.of(
            Library.ICEBERG,
            tableFormats().contains(Library.ICEBERG),
            Library.DELTA,
            tableFormats().contains(Library.DELTA),
            Library.COMET,
            running.contains(Side.COMET),
            Library.DUCKDB,
            running.contains(Side.DUCKDB));
    return new Report.Procedure(
        command,
        inputs.rows(),
        inputs.scale(),
        freshJvms ? 0 : warmups,
        repeats,
        !unverified,
        freshJvms,
        Stream.of(Library.values()).filter(used::get).map(each -> each.coordinates).toList());
  }

  private void checkOptions() {
    if (repeats < 1 || warmups < 0) {
      throw new Failure("--repeats must be at least 1, and --warmups at least 0");
    }
    if ((rows != null && rows < 1000) || (scale != null && !(scale >= 0.001 && scale <= 100_000))) {
      throw new Failure("--rows must be at least 1000, and --scale from 0.001 to 100000");
    }
    if (eventRows != null && eventRows < 1000) {
      throw new Failure("--event-rows must be at least 1000");
    }
    if (queries != null && queries.stream().anyMatch(n -> n < 1 || n > TpchJob.QUERIES)) {
      throw new Failure("--queries takes numbers from 1 to " + TpchJob.QUERIES);
    }
    if (queries != null && !workloads.contains(Workload.TPCH)) {
      throw new Failure("--queries needs '--workloads tpch'");
    }
    if ((teraInput != null || teraOutput != null) && !workloads.contains(Workload.TERASORT)) {
      throw new Failure("--tera-input and --tera-output need '--workloads terasort'");
    }
    if (teraOutput != null
        && (unverified
            || freshJvms
            || (sides != null && sides.stream().noneMatch(Side::isSortie)))) {
      throw new Failure(
          "--tera-output keeps a verified run of Sortie's, so it needs such a side, and cannot go with --no-verify or --fresh-jvm");
    }
    checkWritable("--json", json);
  }

  static void checkWritable(String flag, @Nullable Path file) {
    if (file != null && (Files.isDirectory(file) || !Files.isDirectory(file.resolveSibling(".")))) {
      throw new Failure(flag + " must name a file in a folder that exists, not " + file);
    }
  }

  private void checkSides(SparkConf conf) {
    List<Side> named = sides == null ? DEFAULT_SIDES : sides;
    for (Workload workload : workloads) {
      if (named.stream().noneMatch(workload::runsOn)) {
        throw new Failure("none of these sides can run " + workload);
      }
    }
    if (freshJvms && (named.contains(Side.DUCKDB) || !tableFormats().isEmpty())) {
      throw new Failure("--fresh-jvm cannot go with duckdb, Iceberg or Delta");
    }
    boolean isLocal = Environment.isLocal(conf.get("spark.master"));
    if (!isLocal && freshJvms) {
      throw new Failure(
          "--fresh-jvm needs a local master; on a cluster, submit each side with '--no-verify --warmups 0 --repeats 1'");
    }
    if (!isLocal && named.stream().anyMatch(side -> Contestants.needsOwnJvm(side, conf))) {
      throw new Failure(
          "on a cluster, submit '--sides comet' by itself, with Comet's jar, plugin and settings");
    }
  }

  private List<Side> chooseSides(SparkSession spark) {
    Set<Side> chosen = EnumSet.copyOf(sides == null ? DEFAULT_SIDES : sides);
    Optional<String> noGpu =
        chosen.contains(Side.GPU) || chosen.contains(Side.GPU_SORT)
            ? Side.whyNoGpu(spark).map(Failure::describe)
            : Optional.empty();
    if (noGpu.isPresent()) {
      if (sides != null) {
        throw new Failure(noGpu.get());
      }
      System.err.println("No GPU can be used, so that side is left out; '--sides gpu' says why.");
      chosen.remove(Side.GPU);
    }
    Side.STOCK.select(spark);
    return List.copyOf(chosen);
  }
}
