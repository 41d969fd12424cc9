package dev.sortie.kernels.internal.bench;

import dev.sortie.kernels.Sorter;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.bench.Contests.Contest;
import dev.sortie.kernels.internal.bench.Contests.Result;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * Times the library beside CUB, on data that is already on the device. Each time is the host's,
 * from the call until the device has finished, and the two sides take turns.
 */
public final class KernelBench {
  private static final String USAGE =
      """
      usage: sortie bench kernels [--only TEXT[,TEXT]] [--sizes 24,28] [--repeats 9] [--launches]
             sortie bench kernels --crossovers
        --only      the rows whose names contain one of these texts
        --sizes     the elements, as powers of two from 16 to 30 (less one, the limit);
                    segments always have 2^26
        --repeats   the timed runs of each side, of which the median counts
        --launches  also list each of our launches, with its time
        --crossovers  time small tables on the GPU and on the CPU instead, copies included\
      """;
  private static final int SEGMENTED_SIZE = 26;

  /** Many small runs let the JVM compile the launch code, and a few full ones fill the pools. */
  private static final int WARMING_SIZE = 20;

  private static final int SMALL_WARM_UPS = 300;
  private static final int FULL_WARM_UPS = 3;

  private String[] only = {""};
  private int[] sizes = {24, 28};
  private int repeats = 9;
  private boolean launches;
  private boolean crossovers;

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
    if (Contests.ofArrays().keySet().stream().noneMatch(this::isChosen)
        && Contests.ofSegments().keySet().stream().noneMatch(this::isChosen)) {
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
  public static void main(String[] arguments) {
    if (Arrays.asList(arguments).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    try {
      KernelBench bench = new KernelBench(arguments);
      String peer = System.getProperty("sortie.peer");
      try (Sorter sorter = Sorter.gpu(0)) {
        if (peer != null && bench.crossovers) {
          System.out.println(sorter.description());
          Crossovers.run();
        } else if (peer != null) {
          System.load(peer);
          System.out.printf("%s, medians of %d%n", sorter.description(), bench.repeats);
          bench.run();
        }
      }
    } catch (IllegalArgumentException | DeviceException e) {
      System.err.println("Cannot run the kernel benchmark: " + e.getMessage());
      System.exit(2);
    }
  }

  private boolean isChosen(String name) {
    return Arrays.stream(only).anyMatch(name.toLowerCase(Locale.ROOT)::contains);
  }

  private void run() {
    System.out.printf(
        "%-38s %5s %10s %10s %9s%n", "Work", "Size", "Sortie ms", "CUB ms", "Speed-up");
    Arrays.stream(sizes).forEach(size -> run(Contests.ofArrays(), size));
    run(Contests.ofSegments(), SEGMENTED_SIZE);
  }

  private void run(Map<String, Function<Contests, Contest>> contests, int size) {
    contests.forEach(
        (name, make) -> {
          if (isChosen(name)) {
            try (Sorter sorter = Sorter.gpu(0)) {
              warmUp(sorter, make.apply(new Contests(sorter, 1 << WARMING_SIZE)), SMALL_WARM_UPS);
            }
            try (Sorter sorter = Sorter.gpu(0)) {
              int count = Math.min(1 << size, Sorter.MAX_ELEMENTS);
              measure(name, size, sorter, make.apply(new Contests(sorter, count)));
            }
          }
        });
  }

  private static void warmUp(Sorter sorter, Contest contest, int runs) {
    for (int i = 0; i < runs; i++) {
      contest.ours().run();
      sorter.synchronize();
      contest.theirs().run();
    }
  }

  private void measure(String name, int size, Sorter sorter, Contest contest) {
    Runnable ours =
        () -> {
          contest.ours().run();
          sorter.synchronize();
        };
    warmUp(sorter, contest, FULL_WARM_UPS);
    double[] ourTimes = new double[repeats];
    double[] theirTimes = new double[repeats];
    for (int i = 0; i < repeats; i++) {
      contest.results().forEach(r -> Cub.fill(r.ours(), r.width(), Cub.Fill.RANDOM, 99, -1));
      ourTimes[i] = millis(ours);
      theirTimes[i] = millis(contest.theirs());
      contest.results().forEach(result -> verify(name, result));
    }
    double ourMedian = median(ourTimes);
    double theirMedian = median(theirTimes);
    System.out.printf(
        Locale.ROOT,
        "%-38s %5s %10.3f %10.3f %8.2fx%n",
        name,
        "2^" + size,
        ourMedian,
        theirMedian,
        theirMedian / ourMedian);
    if (launches) {
      sorter.debug(line -> System.out.println("    " + line));
      ours.run();
    }
  }

  private static void verify(String name, Result result) {
    long bytes = result.ours().length() * result.width();
    if (Cub.differ(result.ours().address(), result.theirs().address(), bytes)) {
      throw new IllegalStateException("Sortie and CUB disagree on: " + name);
    }
  }

  private static double millis(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (System.nanoTime() - start) / 1e6;
  }

  private static double median(double[] times) {
    Arrays.sort(times);
    return (times[(times.length - 1) / 2] + times[times.length / 2]) / 2;
  }
}
