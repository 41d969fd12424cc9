package dev.sortie.command.internal.jmh;

import dev.sortie.kernels.Buffer;
import dev.sortie.kernels.Order;
import dev.sortie.kernels.Sorter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;

/** Both sides sort the same Java array in place on one thread, so Sortie's copies count. */
@State(Scope.Thread)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 3)
@Measurement(iterations = 9)
@Fork(
    value = 1,
    jvmArgs = {
      "-Xms1g",
      "-Xmx1g",
      "-XX:ActiveProcessorCount=1",
      "-XX:+IgnoreUnrecognizedVMOptions",
      "-XX:+AlwaysPreTouch",
      "-XX:+UseTransparentHugePages"
    })
public class LongSortBenchmark {
  public static final int COUNT = 1 << 24;

  private final long[] input = new SplittableRandom(1).longs(COUNT).toArray();
  private final long[] expected = Arrays.stream(input).sorted().toArray();
  private final long[] keys = new long[COUNT];
  private final Sorter sorter = Sorter.cpu();

  /** Milliseconds for one sort. */
  public record Medians(double jdk, double sortie) {}

  public static Medians measure() {
    OptionsBuilder options = new OptionsBuilder();
    options.include(LongSortBenchmark.class.getName()).shouldFailOnError(true);
    Map<String, Double> medians = new HashMap<>();
    try {
      for (RunResult run : new Runner(options.build()).run()) {
        medians.put(
            run.getPrimaryResult().getLabel(),
            run.getPrimaryResult().getStatistics().getPercentile(50));
      }
    } catch (RunnerException e) {
      throw new IllegalStateException(e);
    }
    return new Medians(
        Objects.requireNonNull(medians.get("jdk")), Objects.requireNonNull(medians.get("sortie")));
  }

  @Setup(Level.Iteration)
  public void unsort() {
    System.arraycopy(input, 0, keys, 0, COUNT);
  }

  @Benchmark
  public void jdk() {
    Arrays.sort(keys);
  }

  @Benchmark
  public void sortie() {
    sorter.sort(Buffer.of(keys), Order.ASCENDING);
  }

  @TearDown(Level.Iteration)
  public void verify() {
    int wrong = Arrays.mismatch(expected, keys);
    if (wrong >= 0) {
      throw new IllegalStateException("The key at " + wrong + " is wrong");
    }
  }

  @TearDown
  public void close() {
    sorter.close();
  }
}
