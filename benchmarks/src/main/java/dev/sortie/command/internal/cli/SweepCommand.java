package dev.sortie.command.internal.cli;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.cases.CaseDraw;
import dev.sortie.command.internal.cases.KnownCase;
import dev.sortie.command.internal.cases.SweepCase;
import dev.sortie.command.internal.sweep.Sweep;
import dev.sortie.command.internal.sweep.SweepOptions;
import dev.sortie.command.internal.sweep.SweepPrinter;
import dev.sortie.command.internal.verify.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "sweep",
    sortOptions = false,
    description =
        "Looks for queries on which Sortie is slower than stock Spark, spills or shuffles more, or fails. It draws"
            + " them from a seed, and prints the worst as SQL.")
final class SweepCommand implements Callable<Integer> {
  private static final int DEFAULT_DRAWS = 300;
  private static final int LEAST_ROWS = 1000;

  @Option(names = "--seed", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
  long seed = 1;

  @Option(
      names = "--draws",
      paramLabel = "N",
      description = "Run the draws up to this number. Default: " + DEFAULT_DRAWS + ".")
  @Nullable Integer draws;

  @Option(
      names = "--from",
      paramLabel = "N",
      description =
          "Start at this draw, to resume a sweep or share it between processes. Default: 1.")
  @Nullable Integer from;

  @Option(
      names = "--draw",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "N",
      description = "Run only these draws.")
  @Nullable List<Integer> chosen;

  @Option(
      names = "--known",
      arity = "0..1",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "NAME",
      description =
          "Run known hard cases, not draws: all of them, or those named. '--known --list' shows them.")
  @Nullable List<String> known;

  @Option(
      names = "--rows",
      paramLabel = "N",
      description =
          "The size of the input, with --draw or --known. Default: a draw grows until stock Spark takes a CPU second.")
  @Nullable Long rows;

  @Option(
      names = "--side",
      paramLabel = "SIDE",
      description = "Sortie's back end: cpu, gpu or auto. Default: cpu.")
  Side side = Side.CPU;

  @Option(
      names = "--against",
      paramLabel = "SIDE",
      description =
          "What Sortie is compared with: stock; cpu-sort or gpu-sort for its sort with Spark's Parquet writer; or cpu-spark-window or gpu-spark-window for its sort with Spark's window. Default: stock.")
  Side against = Side.STOCK;

  @Option(
      names = "--write",
      description = "Write the result of every draw to Parquet, not of one in five.")
  boolean write;

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed runs of each side. Default: ${DEFAULT-VALUE}.")
  int repeats = 5;

  @Option(
      names = "--worst",
      paramLabel = "N",
      description = "How many of the slowest cases to print as SQL. Default: ${DEFAULT-VALUE}.")
  int worst = 5;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "A run that takes longer has failed. Default: ${DEFAULT-VALUE}.")
  int timeoutSeconds = 600;

  @Option(names = "--list", description = "Print the cases as SQL, and run nothing.")
  boolean list;

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A Spark setting for both sides. Can be repeated.")
  Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "A local folder for the input, shuffle and spills. Default: ${DEFAULT-VALUE}")
  Path data = Path.of(SparkOptions.DEFAULT_DATA);

  @Option(names = "--verbose", description = "Show Spark's log, and stack traces.")
  boolean verbose;

  @Override
  public Integer call() throws IOException {
    checkOptions();
    String flags =
        (side == Side.CPU ? "" : " --side " + side.label())
            + (against == Side.STOCK ? "" : " --against " + against)
            + SparkOptions.confFlags(settings);
    SweepPrinter printer = new SweepPrinter(System.out, worst, flags);
    Stream<SweepCase> cases =
        cases().map(each -> rows == null ? each : each.withRows(rows, SweepCase.Sizing.FIXED));
    if (list) {
      cases.forEach(printer::script);
      return 0;
    }
    SweepOptions options =
        new SweepOptions(
            side, against, settings, repeats, Duration.ofSeconds(timeoutSeconds), verbose);
    return new Sweep(options, data, printer).run(cases.iterator()) ? 0 : 1;
  }

  private Stream<SweepCase> cases() {
    if (known != null) {
      return (known.isEmpty()
              ? List.of(KnownCase.values())
              : known.stream().map(KnownCase::named).toList())
          .stream().map(KnownCase::toCase);
    }
    Stream<Integer> numbers =
        chosen != null ? chosen.stream() : IntStream.rangeClosed(first(), last()).boxed();
    return numbers.map(number -> CaseDraw.of(seed, number, write));
  }

  private int first() {
    return Objects.requireNonNullElse(from, 1);
  }

  private int last() {
    return Objects.requireNonNullElse(draws, DEFAULT_DRAWS);
  }

  private void checkOptions() {
    boolean picked = known != null || chosen != null;
    if ((known != null && chosen != null) || (picked && (draws != null || from != null))) {
      throw new Failure("choose the cases in one way: --known, --draw, or --draws and --from");
    }
    if (first() < 1
        || last() < 1
        || (chosen != null && (chosen.isEmpty() || chosen.stream().anyMatch(n -> n < 1)))) {
      throw new Failure("draws are numbered from 1");
    }
    if (first() > last()) {
      throw new Failure("--from must be at most --draws, which is " + last());
    }
    if (rows != null && (!picked || rows < LEAST_ROWS)) {
      throw new Failure("--rows needs --draw or --known, and must be at least " + LEAST_ROWS);
    }
    if (!side.isSortie()) {
      throw new Failure("--side must be cpu, gpu or auto; stock Spark always runs");
    }
    if (against != Side.STOCK && !against.isPartlySpark()) {
      throw new Failure(
          "--against must be stock, cpu-sort, gpu-sort, cpu-spark-window or gpu-spark-window");
    }
    if (write && known != null) {
      throw new Failure("--write is for draws; the known cases that write are named write-*");
    }
    if (repeats < 1 || timeoutSeconds < 1 || worst < 0) {
      throw new Failure("--repeats and --timeout must be at least 1, and --worst at least 0");
    }
    for (String key : List.of("spark.master", "spark.driver.memory", "spark.executor.memory")) {
      if (settings.containsKey(key)) {
        throw new Failure(
            "--conf cannot set " + key + ", since each case has its own slots and heap");
      }
    }
    if (Files.exists(data) && !(Files.isDirectory(data) && Files.isWritable(data))) {
      throw new Failure("--data must name a folder that can be written, not " + data);
    }
  }
}
