package dev.sortie.command.internal;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "bench",
    sortOptions = false,
    subcommands = {MemoryCommand.class, LongSortCommand.class},
    footer = "  kernels  Times the GPU kernels beside CUB; it needs nvcc and a GPU.",
    description =
        "Times the floor (the job with no sort), stock Spark, and Sortie on the CPU and the GPU, side by side.")
final class BenchCommand implements Callable<Integer> {
  // The defaults are 20 million rows and scale 0.5 up to 3 cores, and five times that on 16.
  private static final long LEAST_ROWS = 20_000_000;
  private static final long ROWS_PER_CORE = 6_250_000;
  private static final double ROWS_PER_SCALE = 40_000_000;

  @Option(
      names = {"-w", "--workloads"},
      split = ",",
      paramLabel = "NAME",
      converter = WorkloadName.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all but records.")
  List<Workload> workloads = List.copyOf(EnumSet.complementOf(EnumSet.of(Workload.RECORDS)));

  @Option(
      names = {"-s", "--sides"},
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "SIDE",
      description = "Any of floor, stock, cpu, gpu. Default: all, with gpu only if there is one.")
  @Nullable List<Side> sides;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "Rows of longs and records. Default: 6.25 million a core, and at least 20 million.")
  @Nullable Long rows;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "TPC-H scale factor of lineitem. Default: 2.5 for 16 cores, and at least 0.5.")
  @Nullable Double scale;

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
  public Integer call() throws IOException {
    checkOptions();
    try (SparkSession spark = sparkOptions.start("sortie bench")) {
      long defaultRows =
          Math.max(LEAST_ROWS, ROWS_PER_CORE * spark.sparkContext().defaultParallelism());
      long longsRows = Objects.requireNonNullElse(rows, defaultRows);
      double lineitemScale = Objects.requireNonNullElse(scale, defaultRows / ROWS_PER_SCALE);
      GeneratedData data = new GeneratedData(spark, sparkOptions.data, longsRows, lineitemScale);
      if (workloads.stream().anyMatch(Workload::readsLineitem)) {
        data.prepareLineitem();
      }
      List<Side> running = chooseSides(spark);
      // All data is made first, so that none is being made while something is timed.
      Map<Workload, Job> jobs = new LinkedHashMap<>();
      workloads.forEach(workload -> jobs.put(workload, workload.job(data)));

      Report report =
          new Report(
              Environment.of(spark),
              new Report.Method(longsRows, lineitemScale, warmups, repeats, !unverified));
      System.out.println(report.heading());
      try {
        for (Map.Entry<Workload, Job> job : jobs.entrySet()) {
          measure(new Race(spark, job.getKey().toString(), job.getValue(), running), report);
        }
      } finally {
        data.deleteOutput();
      }
      if (jobs.size() > 1) {
        System.out.print("\nAll results:\n" + report.table());
      }
    }
    return 0;
  }

  private void measure(Race race, Report report) throws IOException {
    if (!unverified) {
      race.verify();
    }
    report.add(race.name(), race.time(warmups, repeats));
    System.out.print(report.table(race.name(), metrics));
    if (json != null) {
      Files.writeString(json, report.json());
    }
  }

  private void checkOptions() {
    if (repeats < 1 || warmups < 0) {
      throw new Failure("--repeats must be at least 1, and --warmups at least 0");
    }
    if ((rows != null && rows < 1000) || (scale != null && !(scale >= 0.001 && scale <= 100_000))) {
      throw new Failure("--rows must be at least 1000, and --scale from 0.001 to 100000");
    }
    if (json != null && (Files.isDirectory(json) || !Files.isDirectory(json.resolveSibling(".")))) {
      throw new Failure("--json must name a file in a folder that exists, not " + json);
    }
  }

  private List<Side> chooseSides(SparkSession spark) {
    Set<Side> chosen = sides == null ? EnumSet.allOf(Side.class) : EnumSet.copyOf(sides);
    Optional<String> noGpu = chosen.contains(Side.GPU) ? Side.whyNoGpu(spark) : Optional.empty();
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
