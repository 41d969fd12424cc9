package dev.sortie.kernels.internal.bench;

import dev.sortie.kernels.Sorter;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.bench.Contests.Contest;
import dev.sortie.kernels.internal.bench.Contests.Outputs;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.apache.commons.math3.stat.descriptive.rank.Median;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/**
 * Times the library beside CUB, on data that is already on the device. Each time is the host's,
 * from the call until the device has finished, and the two sides take turns.
 */
@Command(name = "sortie bench kernels", sortOptions = false)
public final class KernelBench implements Callable<Integer> {
  private static final String SEGMENTS_NOTE =
      """
      Segments: both sides' offsets are on the device before the clock starts. By then Sortie has
      also checked them and found the shortest and longest length, which spares it a count of the
      size classes when all are of one. With mixed lengths it counts and groups them in its time.\
      """;
  private static final String PEER = "sortie.peer";
  private static final String FIRST_ROW = "sortie.firstRow";
  private static final int SEGMENTED_SIZE = 26;

  /** Runs for this long let the JVM compile the launch code, and fill the pools. */
  private static final long WARMING_NANOS = 300_000_000;

  @Spec CommandSpec command;

  @Option(
      names = "--only",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "TEXT",
      description = "The rows whose names contain one of these.")
  List<String> only = List.of("");

  @Option(
      names = "--sizes",
      split = "\\s*,\\s*",
      splitSynopsisLabel = ",",
      paramLabel = "N",
      description =
          "The elements, as powers of two from 16 to 30 (less one, the limit). Segments always have 2^26. Default: 20,24,28.")
  List<Integer> sizes = List.of(20, 24, 28);

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "The timed runs of each side. Default: ${DEFAULT-VALUE}.")
  int repeats = 9;

  @Option(names = "--launches", description = "Also list each of our launches, with its time.")
  boolean launches;

  @Option(
      names = "--arrays",
      description = "Time sorts of Java arrays beside Arrays.parallelSort instead.")
  boolean arrays;

  @Option(
      names = "--crossovers",
      description = "Time small tables on the GPU and on the CPU instead, copies included.")
  boolean crossovers;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  boolean help;

  private record Row(String name, int size, Function<Contests, Contest> make) {
    String label() {
      return "%-38s %5s".formatted(name, "2^" + size);
    }
  }

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new KernelBench()).execute(arguments));
  }

  /**
   * Without the property sortie.peer, the path of CUB's library, it only checks that it can run.
   */
  @Override
  public Integer call() throws IOException, InterruptedException {
    check(sizes.stream().allMatch(size -> size >= 16 && size <= 30), "--sizes must be 16 to 30");
    check(repeats >= 1 && repeats <= 1000, "--repeats must be from 1 to 1000");
    check(!rows().isEmpty(), "No row's name contains " + String.join(" or ", only));
    Integer firstRow = Integer.getInteger(FIRST_ROW);
    if (firstRow != null) {
      measureFrom(firstRow);
      return 0;
    }
    String gpu;
    try (Sorter sorter = Sorter.gpu(0)) {
      gpu = sorter.description();
    } catch (DeviceException e) {
      System.err.println("Cannot run the kernel benchmark: " + e.getMessage());
      return 2;
    }
    if (crossovers) {
      System.out.println(gpu);
      Crossovers.run();
    } else if (arrays) {
      System.out.printf("%s, medians of %d%n", gpu, repeats);
      JavaArrays.run(repeats);
    } else if (System.getProperty(PEER) != null) {
      System.out.printf("%s, medians of %d%n", gpu, repeats);
      return printTable() ? 0 : 1;
    }
    return 0;
  }

  private void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new ParameterException(command.commandLine(), otherwise);
    }
  }

  private List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (int size : sizes) {
      Contests.ofArrays().forEach((name, make) -> rows.add(new Row(name, size, make)));
    }
    Contests.ofSegments().forEach((name, make) -> rows.add(new Row(name, SEGMENTED_SIZE, make)));
    rows.removeIf(
        row ->
            only.stream()
                .map(part -> part.toLowerCase(Locale.ROOT))
                .noneMatch(row.name().toLowerCase(Locale.ROOT)::contains));
    return rows;
  }

  /**
   * A kernel's fault ruins the GPU for its whole process. So another JVM measures, and after a
   * failure a new one goes on with the next row. Returns whether no row failed.
   */
  private boolean printTable() throws IOException, InterruptedException {
    System.out.printf(
        "%-38s %5s %10s %10s %9s%n", "Work", "Size", "Sortie ms", "CUB ms", "Speed-up");
    List<Row> rows = rows();
    boolean passed = true;
    for (int next = 0; next < rows.size(); ) {
      Process measurer = startMeasurer(next);
      try (BufferedReader output = measurer.inputReader()) {
        for (String line = output.readLine(); line != null; line = output.readLine()) {
          System.out.println(line);
          if (next < rows.size() && line.startsWith(rows.get(next).label())) {
            next++;
          }
        }
      }
      passed &= measurer.waitFor() == 0;
      if (next < rows.size()) {
        System.out.println(rows.get(next++).label() + "     failed");
      }
    }
    if (rows.stream().anyMatch(row -> Contests.ofSegments().containsKey(row.name()))) {
      System.out.println(SEGMENTS_NOTE);
    }
    return passed;
  }

  private Process startMeasurer(int firstRow) throws IOException {
    List<String> launch = new ArrayList<>();
    launch.add(System.getProperty("java.home") + "/bin/java");
    launch.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    launch.add("-D" + FIRST_ROW + "=" + firstRow);
    launch.addAll(
        List.of("-cp", System.getProperty("java.class.path"), KernelBench.class.getName()));
    launch.addAll(command.commandLine().getParseResult().originalArgs());
    return new ProcessBuilder(launch).redirectError(Redirect.INHERIT).start();
  }

  private void measureFrom(int firstRow) {
    // An open sorter keeps the context alive between those of the rows.
    Sorter keeper = Sorter.gpu(0);
    try (keeper) {
      System.load(System.getProperty(PEER));
      for (Row row : rows().stream().skip(firstRow).toList()) {
        try (Sorter sorter = Sorter.gpu(0)) {
          int count = Math.min(1 << row.size(), Sorter.MAX_ELEMENTS);
          measure(row, sorter, row.make().apply(new Contests(sorter, count)));
        }
      }
    }
  }

  static void warmUp(Runnable work) {
    long start = System.nanoTime();
    while (System.nanoTime() - start < WARMING_NANOS) {
      work.run();
    }
  }

  private void measure(Row row, Sorter sorter, Contest contest) {
    Runnable ours =
        () -> {
          contest.ours().run();
          sorter.synchronize();
        };
    warmUp(
        () -> {
          ours.run();
          contest.theirs().run();
        });
    double[] ourTimes = new double[repeats];
    double[] theirTimes = new double[repeats];
    for (int i = 0; i < repeats; i++) {
      contest.results().forEach(r -> Cub.fill(r.ours(), r.width(), Cub.Fill.RANDOM, 99, -1));
      ourTimes[i] = millis(ours);
      theirTimes[i] = millis(contest.theirs());
      contest.beforeComparing().run();
      contest.results().forEach(result -> verify(row.name(), result));
    }
    double ourMedian = median(ourTimes);
    double theirMedian = median(theirTimes);
    System.out.printf(
        Locale.ROOT,
        "%s %10.3f %10.3f %8.2fx%n",
        row.label(),
        ourMedian,
        theirMedian,
        theirMedian / ourMedian);
    if (launches) {
      sorter.debug(line -> System.out.println("    " + line));
      ours.run();
    }
  }

  private static void verify(String name, Outputs result) {
    long bytes = result.ours().length() * result.width();
    if (Cub.differ(result.ours().address(), result.theirs().address(), bytes)) {
      throw new IllegalStateException("Sortie and CUB disagree on: " + name);
    }
  }

  static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  static double median(double[] times) {
    return new Median().evaluate(times);
  }
}
