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
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * Times the library beside CUB, on data that is already on the device. Each time is the host's,
 * from the call until the device has finished, and the two sides take turns.
 */
public final class KernelBench {
  private static final String USAGE =
      """
      usage: sortie bench kernels [--only TEXT[,TEXT]] [--sizes 20,24,28] [--repeats 9] [--launches]
             sortie bench kernels --arrays [--repeats 9]
             sortie bench kernels --crossovers
        --only      the rows whose names contain one of these texts
        --sizes     the elements, as powers of two from 16 to 30 (less one, the limit);
                    segments always have 2^26
        --repeats   the timed runs of each side, of which the median counts
        --launches  also list each of our launches, with its time
        --arrays    time sorts of Java arrays beside Arrays.parallelSort instead
        --crossovers  time small tables on the GPU and on the CPU instead, copies included\
      """;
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

  private String[] only = {""};
  private int[] sizes = {20, 24, 28};
  private int repeats = 9;
  private boolean launches;
  private boolean crossovers;
  private boolean arrays;

  private record Row(String name, int size, Function<Contests, Contest> make) {
    String label() {
      return "%-38s %5s".formatted(name, "2^" + size);
    }
  }

  private KernelBench(String[] arguments) {
    for (int i = 0; i < arguments.length; i++) {
      String option = arguments[i];
      if (option.equals("--launches")) {
        launches = true;
        continue;
      }
      if (option.equals("--crossovers")) {
        crossovers = true;
        continue;
      }
      if (option.equals("--arrays")) {
        arrays = true;
        continue;
      }
      String value = ++i < arguments.length ? arguments[i] : "";
      String[] list = value.toLowerCase(Locale.ROOT).split(" *, *", -1);
      switch (option) {
        case "--only" -> only = list;
        case "--sizes" ->
            sizes = Arrays.stream(list).mapToInt(s -> number(option, s, 16, 30)).toArray();
        case "--repeats" -> repeats = number(option, value, 1, 1000);
        default -> throw new IllegalArgumentException("Unknown option " + option + "\n" + USAGE);
      }
    }
    if (rows().isEmpty()) {
      throw new IllegalArgumentException("No row's name contains " + String.join(" or ", only));
    }
  }

  private static int number(String option, String text, int least, int most) {
    int number = text.matches("[0-9]{1,9}") ? Integer.parseInt(text) : -1;
    if (number < least || number > most) {
      throw new IllegalArgumentException(
          "%s must be from %d to %d, but is '%s'".formatted(option, least, most, text));
    }
    return number;
  }

  /**
   * Without the property sortie.peer, the path of CUB's library, it only checks that it can run.
   */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (Arrays.asList(arguments).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    Integer firstRow = Integer.getInteger(FIRST_ROW);
    if (firstRow != null) {
      new KernelBench(arguments).measureFrom(firstRow);
      return;
    }
    try {
      KernelBench bench = new KernelBench(arguments);
      String gpu;
      try (Sorter sorter = Sorter.gpu(0)) {
        gpu = sorter.description();
      }
      if (bench.crossovers) {
        System.out.println(gpu);
        Crossovers.run();
      } else if (bench.arrays) {
        System.out.printf("%s, medians of %d%n", gpu, bench.repeats);
        JavaArrays.run(bench.repeats);
      } else if (System.getProperty(PEER) != null) {
        System.out.printf("%s, medians of %d%n", gpu, bench.repeats);
        System.exit(bench.printTable(arguments) ? 0 : 1);
      }
    } catch (IllegalArgumentException | DeviceException e) {
      System.err.println("Cannot run the kernel benchmark: " + e.getMessage());
      System.exit(2);
    }
  }

  private List<Row> rows() {
    List<Row> rows = new ArrayList<>();
    for (int size : sizes) {
      Contests.ofArrays().forEach((name, make) -> rows.add(new Row(name, size, make)));
    }
    Contests.ofSegments().forEach((name, make) -> rows.add(new Row(name, SEGMENTED_SIZE, make)));
    rows.removeIf(
        row -> Arrays.stream(only).noneMatch(row.name().toLowerCase(Locale.ROOT)::contains));
    return rows;
  }

  /**
   * A kernel's fault ruins the GPU for its whole process. So another JVM measures, and after a
   * failure a new one goes on with the next row. Returns whether no row failed.
   */
  private boolean printTable(String[] arguments) throws IOException, InterruptedException {
    System.out.printf(
        "%-38s %5s %10s %10s %9s%n", "Work", "Size", "Sortie ms", "CUB ms", "Speed-up");
    List<Row> rows = rows();
    boolean passed = true;
    for (int next = 0; next < rows.size(); ) {
      Process measurer = startMeasurer(next, arguments);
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

  private static Process startMeasurer(int firstRow, String[] arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.add("-D" + FIRST_ROW + "=" + firstRow);
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), KernelBench.class.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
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
    contest.theirs().run();
    warmUp(ours);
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
    Arrays.sort(times);
    return (times[(times.length - 1) / 2] + times[times.length / 2]) / 2;
  }
}
