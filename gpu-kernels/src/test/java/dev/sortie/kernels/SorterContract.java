package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What the public library must do on every back end, checked against the JDK's stable sort. */
public abstract class SorterContract {
  private static final List<ValueType> TYPES = Numbers.TYPES.keySet().stream().sorted().toList();

  final Random random = new Random(4);
  Sorter sorter;

  /** Opens a sorter for one test, or aborts the test. */
  protected abstract Sorter open();

  /** The elements of the largest inputs. Most tests use far fewer. */
  protected abstract int largestCount();

  /** Sizes at which the back end changes its ways. Each is tested with its two neighbours. */
  protected abstract IntStream edges();

  /** The share of the combinations of type, shape and direction to try, for a slow back end. */
  protected double shareOfCombinations() {
    return 1;
  }

  @BeforeEach
  public void openSorter() {
    sorter = open();
  }

  @AfterEach
  public void closeSorter() {
    if (sorter != null) {
      sorter.close();
    }
  }

  static Stream<Named<Consumer<Trial>>> operations() {
    return Stream.of(
        Named.of("radix sort", SortChecks::radix),
        Named.of("radix sort with options", SortChecks::radixOptions),
        Named.of("argsort", SortChecks::argsort),
        Named.of("argsort by columns", SortChecks::argsortByColumns),
        Named.of("is sorted", SortChecks::isSorted),
        Named.of("selection", SortChecks::selection),
        Named.of("merge of two", SortChecks::mergeTwo),
        Named.of("merge of many", SortChecks::mergeRuns),
        Named.of("segmented sort", SortChecks::segments),
        Named.of("network sort", SortChecks::network),
        Named.of("bitonic sort", SortChecks::bitonic),
        Named.of("sort along an axis", ArrayChecks::axis),
        Named.of("bin sort on a grid", ArrayChecks::binsOnAGrid),
        Named.of("bin sort by ids", ArrayChecks::binsByIds));
  }

  @ParameterizedTest
  @MethodSource("operations")
  void takesEveryTypeAndShapeInBothDirections(Consumer<Trial> check) {
    for (ValueType type : TYPES) {
      for (Shape shape : Shape.values()) {
        for (Order order : Order.values()) {
          if (random.nextDouble() < shareOfCombinations()) {
            int count = 64 + random.nextInt(random.nextInt(10) == 0 ? 6000 : 300);
            attempt(check, type, shape, order, Math.min(count, largestCount()));
          }
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("operations")
  void takesSizesAroundEveryEdge(Consumer<Trial> check) {
    IntStream.concat(IntStream.of(0, 0, 1, 1, 2, 3), aroundEdges())
        .forEach(count -> attempt(check, count));
  }

  @ParameterizedTest
  @MethodSource("operations")
  void takesLargeInputs(Consumer<Trial> check) {
    attempt(check, ValueType.INT64, Shape.RANDOM, Order.ASCENDING, largestCount());
    attempt(check, ValueType.UINT64, Shape.SHARED_PREFIX, Order.DESCENDING, largestCount() / 3);
    attempt(check, ValueType.FLOAT, Shape.SKEWED, Order.DESCENDING, largestCount() / 3);
  }

  /** Each pair of widths has its own kernels on a GPU. */
  @ParameterizedTest
  @EnumSource(names = {"INT32", "UINT64", "FLOAT", "DOUBLE"})
  void takesLargeInputsWithEveryWidthOfValue(ValueType type) {
    for (int valueWidth = 0; valueWidth <= 8; valueWidth += 4) {
      Numbers keys = Numbers.of(type, any(Shape.RANDOM, Shape.SKEWED), 15_000, random);
      try (Trial trial = new Trial(sorter, keys, valueWidth, any(Order.values()), random)) {
        SortChecks.radix(trial);
        SortChecks.mergeTwo(trial);
      }
    }
  }

  @Test
  public void sortsSegmentsFromEmptyToHugeInOneCall() {
    List<Integer> lengths = new ArrayList<>(List.of(0, 0, 1, 1, largestCount() / 2));
    IntStream.concat(IntStream.rangeClosed(2, 66), aroundEdges().filter(length -> length < 9000))
        .forEach(lengths::add);
    for (ValueType type : List.of(ValueType.INT16, ValueType.UINT32, ValueType.DOUBLE)) {
      Collections.shuffle(lengths, random);
      int[] offsets = new int[lengths.size() + 2];
      IntStream.range(0, lengths.size())
          .forEach(i -> offsets[i + 2] = offsets[i + 1] + lengths.get(i));
      Shape shape = type == ValueType.DOUBLE ? Shape.SKEWED : Shape.RANDOM;
      attempt(
          trial -> SortChecks.segments(trial, offsets),
          type,
          shape,
          any(Order.values()),
          offsets[offsets.length - 1]);
    }
  }

  @Test
  public void sortsWithEveryNetwork() {
    for (int length : new int[] {2, 4, 8, 16, 32, 64}) {
      for (ValueType type : List.of(ValueType.INT32, ValueType.UINT64, ValueType.DOUBLE)) {
        for (Order order : Order.values()) {
          Shape shape = any(Shape.RANDOM, Shape.EXTREMES, Shape.SKEWED);
          attempt(trial -> SortChecks.network(trial, length), type, shape, order, 40 * length);
        }
      }
    }
  }

  /** The extremes would collide with any sentinel. */
  @Test
  public void sortsBitonicallyAtAnyLength() {
    IntStream nearPowers =
        IntStream.rangeClosed(6, 12)
            .flatMap(p -> IntStream.of((1 << p) - 1, 1 << p, (1 << (p - 1)) + 1));
    IntStream.concat(IntStream.rangeClosed(1, 32), nearPowers)
        .forEach(
            length ->
                attempt(
                    trial -> SortChecks.bitonic(trial, length),
                    any(ValueType.UINT64, ValueType.UINT32, ValueType.DOUBLE, ValueType.INT8),
                    Shape.EXTREMES,
                    any(Order.values()),
                    3 * length));
  }

  @Test
  public void sortsAlongEveryAxis() {
    int[][] shapes = {
      {3, 1, 70, 5}, {2, 3, 2, 1, 2, 3, 2}, {1, 1}, {4, 0, 2}, {largestCount() / 2}
    };
    for (int[] shape : shapes) {
      int count = Arrays.stream(shape).reduce(1, (a, b) -> a * b);
      IntStream.range(0, shape.length)
          .forEach(axis -> attempt(trial -> ArrayChecks.axis(trial, shape, axis), count));
    }
  }

  @Test
  public void binsKeysAtAndPastTheBounds() {
    double infinity = Double.POSITIVE_INFINITY;
    double[] keys = {4, Double.NaN, -infinity, 0, 1, 2.5, infinity, 0.5};
    assertBins(keys, Grid.of(4), new int[] {3, 1, 1, 3}, 2, 3, 7, 4, 5, 0, 1, 6);
    assertBins(keys, Grid.of(2).between(1, 3), new int[] {4, 4}, 2, 3, 4, 7, 0, 1, 5, 6);
    assertBins(new double[] {7, 7, 7}, Grid.of(3), new int[] {3, 0, 0}, 0, 1, 2);
    assertBins(new double[] {Double.NaN}, Grid.of(2), new int[] {0, 1}, 0);
    double[] widest = {Double.MAX_VALUE, 0, -Double.MAX_VALUE};
    assertBins(widest, Grid.of(3), new int[] {1, 1, 1}, 2, 1, 0);
    double[] points = {1, 0, 0, 0, 0, 1, 0, 1, 0};
    assertBins(points, Grid.of(2, 2, 2), new int[] {0, 1, 1, 0, 1, 0, 0, 0}, 1, 2, 0);
  }

  private void assertBins(double[] keys, Grid grid, int[] counts, int... permutation) {
    try (Bins bins = sorter.binSort(Buffer.of(keys), grid)) {
      assertArrayEquals(counts, bins.counts().toArray());
      assertArrayEquals(permutation, bins.permutation().toArray());
    }
  }

  @Test
  public void writesToAnOutputThatOverlapsItsInput() {
    Buffer<int[]> buffer = sorter.upload(Buffer.of(new int[] {4, 2, 3, 1, 9, 9}));
    sorter.radixSort(Order.ASCENDING).sort(buffer.slice(0, 4), buffer.slice(1, 5));
    assertArrayEquals(new int[] {4, 1, 2, 3, 4, 9}, buffer.toArray());
    sorter.copy(buffer.slice(0, 5), buffer.slice(1, 6));
    assertArrayEquals(new int[] {4, 4, 1, 2, 3, 4}, buffer.toArray());
    sorter.argsort(buffer, Order.DESCENDING, buffer);
    assertArrayEquals(new int[] {0, 1, 5, 4, 3, 2}, buffer.toArray());
  }

  @Test
  public void survivesAMergeOfUnsortedRuns() {
    Buffer<int[]> keys = sorter.upload(Buffer.of(random.ints(5000).toArray()));
    int[] output = new int[5001];
    Buffer<int[]> guarded = sorter.upload(Buffer.of(output));
    sorter.merge(
        keys.slice(0, 2000), keys.slice(2000, 5000), Order.ASCENDING, guarded.slice(0, 5000));
    assertEquals(0, guarded.toArray()[5000]);
  }

  @Test
  public void logsLaunchesOnlyWhileDebugging() {
    List<String> log = new ArrayList<>();
    long[] keys = {3, 1, 2};
    sorter.debug(log::add);
    sorter.sort(Buffer.of(keys), Order.ASCENDING);
    assertArrayEquals(new long[] {1, 2, 3}, keys);
    assertFalse(log.isEmpty());
    log.clear();
    sorter.debug(null);
    sorter.sort(Buffer.of(keys), Order.DESCENDING);
    assertArrayEquals(new long[] {3, 2, 1}, keys);
    assertEquals(List.of(), log);
  }

  @Test
  public void carriesOnInTheDefaultStream() {
    Buffer<short[]> keys = sorter.upload(Buffer.of(new short[] {2, -1, 1}));
    sorter.sort(keys, Order.DESCENDING);
    sorter.useStream(0);
    sorter.sort(keys.slice(0, 2), Order.ASCENDING);
    sorter.synchronize();
    assertArrayEquals(new short[] {1, 2, -1}, keys.toArray());
  }

  private IntStream aroundEdges() {
    return edges().flatMap(e -> IntStream.of(e - 1, e, e + 1)).filter(n -> n <= largestCount());
  }

  @SafeVarargs
  final <T> T any(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private void attempt(Consumer<Trial> check, int count) {
    Shape shape = any(Shape.RANDOM, Shape.RANDOM, Shape.SKEWED, Shape.FEW_VALUED, Shape.EXTREMES);
    attempt(check, TYPES.get(random.nextInt(TYPES.size())), shape, any(Order.values()), count);
  }

  private void attempt(Consumer<Trial> check, ValueType type, Shape shape, Order order, int count) {
    try (Trial trial = new Trial(sorter, Numbers.of(type, shape, count, random), order, random)) {
      check.accept(trial);
    } catch (AssertionError | RuntimeException e) {
      throw new AssertionError(count + " " + shape + " " + type + " " + order + ": " + e, e);
    }
  }
}
