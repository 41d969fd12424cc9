package dev.sortie.kernels.internal.bench;

import static dev.sortie.kernels.ElementType.FLOAT32;
import static dev.sortie.kernels.ElementType.FLOAT64;
import static dev.sortie.kernels.ElementType.INT32;
import static dev.sortie.kernels.ElementType.UINT32;
import static dev.sortie.kernels.ElementType.UINT64;
import static dev.sortie.kernels.Order.ASCENDING;

import dev.sortie.kernels.Buffer;
import dev.sortie.kernels.ElementType;
import dev.sortie.kernels.Rows;
import dev.sortie.kernels.Segments;
import dev.sortie.kernels.SortColumn;
import dev.sortie.kernels.Sorter;
import dev.sortie.kernels.internal.bench.Cub.Fill;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;

/** The same work for the library and for CUB, on one size of input. */
final class Contests {
  private static final int TOP = 1000;
  private static final int FIRST_COLUMN_BITS = 12;
  private static final int SECOND_COLUMN_BITS = 24;

  private final Sorter sorter;
  private final int count;
  private final Buffer<int[]> positions;
  private final Buffer<int[]> ourValues;
  private final Buffer<int[]> theirValues;

  /** Memory that both sides must fill alike. */
  record Outputs(Buffer<?> ours, Buffer<?> theirs, int width) {}

  /** The two sides, and an untimed step that brings CUB's result into the form of ours. */
  record Contest(Runnable ours, Runnable theirs, Runnable beforeComparing, List<Outputs> results) {
    Contest(Runnable ours, Runnable theirs, List<Outputs> results) {
      this(ours, theirs, () -> {}, results);
    }
  }

  Contests(Sorter sorter, int count) {
    this.sorter = sorter;
    this.count = count;
    positions = ints(Fill.POSITIONS);
    ourValues = sorter.allocate(INT32, count);
    theirValues = sorter.allocate(INT32, count);
  }

  /** By name. Each makes its input when it is asked for. */
  static Map<String, Function<Contests, Contest>> ofArrays() {
    Map<String, Function<Contests, Contest>> all = new LinkedHashMap<>();
    all.put("argsort, random 64-bit", c -> c.argsort(Fill.RANDOM));
    all.put("argsort, Zipf", c -> c.argsort(Fill.ZIPF));
    all.put("argsort, AND of three", c -> c.argsort(Fill.AND_OF_THREE));
    all.put("argsort, shared 40-bit prefix", c -> c.argsort(Fill.SHARED_PREFIX));
    all.put("argsort, timestamps with ties", c -> c.argsort(Fill.TIMESTAMPS));
    all.put("argsort, each key 3,000 times", c -> c.argsort(Fill.REPEATED));
    all.put("argsort, sorted", c -> c.argsort(Fill.ASCENDING));
    all.put("keys, 32-bit", c -> c.sort(UINT32, Fill.RANDOM, false));
    all.put("keys, 64-bit", c -> c.sort(UINT64, Fill.RANDOM, false));
    all.put("keys, normal floats", c -> c.sort(FLOAT32, Fill.NORMAL, false));
    all.put("pairs, 32-bit", c -> c.sort(UINT32, Fill.RANDOM, true));
    all.put("pairs, 32-bit Zipf", c -> c.sort(UINT32, Fill.ZIPF, true));
    all.put("pairs, normal floats", c -> c.sort(FLOAT32, Fill.NORMAL, true));
    all.put("pairs, 64-bit", c -> c.sort(UINT64, Fill.RANDOM, true));
    all.put("pairs, normal doubles", c -> c.sort(FLOAT64, Fill.NORMAL, true));
    all.put("pairs, timestamps with ties", c -> c.sort(UINT64, Fill.TIMESTAMPS, true));
    all.put("two columns, CUB at full width", c -> c.twoColumns(Long.SIZE, Long.SIZE));
    all.put(
        "two columns, CUB given the bits",
        c -> c.twoColumns(FIRST_COLUMN_BITS, SECOND_COLUMN_BITS));
    all.put("top 1,000, CUB's unsorted", Contests::top);
    all.put("merge of two runs", Contests::merge);
    return all;
  }

  static Map<String, Function<Contests, Contest>> ofSegments() {
    Map<String, Function<Contests, Contest>> all = new LinkedHashMap<>();
    for (int length : new int[] {8, 64, 1024, 65_536}) {
      all.put("segments of " + length, c -> c.segments(c.evenOffsets(length)));
    }
    all.put("segments of 4 to 65,536, mixed", c -> c.segments(c.mixedOffsets(4, 65_536)));
    return all;
  }

  private Buffer<int[]> ints(Fill fill) {
    Buffer<int[]> ints = sorter.allocate(fill == Fill.POSITIONS ? INT32 : UINT32, count);
    Cub.fill(ints, Integer.BYTES, fill, 1, -1);
    return ints;
  }

  private Buffer<long[]> longs(Fill fill, int seed, int bits) {
    Buffer<long[]> longs = sorter.allocate(UINT64, count);
    Cub.fill(longs, Long.BYTES, fill, seed, -1L >>> (Long.SIZE - bits));
    return longs;
  }

  private Outputs values() {
    return new Outputs(ourValues, theirValues, Integer.BYTES);
  }

  private static void sortPairs(
      long keys, long keysOut, long values, long valuesOut, int count, int bits) {
    Cub.sort(keys, Long.BYTES, false, keysOut, values, valuesOut, count, bits);
  }

  private Contest argsort(Fill fill) {
    Buffer<long[]> keys = longs(fill, 1, Long.SIZE);
    long sorted = sorter.allocate(UINT64, count).address();
    return new Contest(
        () -> sorter.argsort(keys, ASCENDING, ourValues),
        () ->
            sortPairs(
                keys.address(),
                sorted,
                positions.address(),
                theirValues.address(),
                count,
                Long.SIZE),
        List.of(values()));
  }

  /**
   * The library's top rows come sorted, and DeviceTopK's do not. So CUB's are sorted too, but off
   * the clock. The keys are distinct, so both sides must choose the same rows.
   */
  private Contest top() {
    Buffer<long[]> keys = longs(Fill.RANDOM, 1, Long.SIZE);
    Buffer<int[]> first = ourValues.slice(0, TOP);
    long topKeys = sorter.allocate(UINT64, TOP).address();
    long topRows = sorter.allocate(INT32, TOP).address();
    long sorted = sorter.allocate(UINT64, TOP).address();
    return new Contest(
        () -> sorter.argTopK(keys, ASCENDING, first),
        () -> Cub.smallestPairs(keys.address(), topKeys, topRows, count, TOP),
        () -> sortPairs(topKeys, sorted, topRows, theirValues.address(), TOP, Long.SIZE),
        List.of(new Outputs(first, theirValues, Integer.BYTES)));
  }

  private <K> Contest sort(ElementType<K> type, Fill fill, boolean withValues) {
    int width = type == UINT32 || type == FLOAT32 ? Integer.BYTES : Long.BYTES;
    Buffer<K> keys = sorter.allocate(type, count);
    Cub.fill(keys, width, fill, 1, -1);
    Buffer<K> ours = sorter.allocate(type, count);
    Buffer<K> theirs = sorter.allocate(type, count);
    Rows<K> in = withValues ? keys.with(positions) : keys;
    Rows<K> out = withValues ? ours.with(ourValues) : ours;
    Outputs sorted = new Outputs(ours, theirs, width);
    return new Contest(
        () -> sorter.radixSort(ASCENDING).sort(in, out),
        () ->
            Cub.sort(
                keys.address(),
                width,
                fill == Fill.NORMAL,
                theirs.address(),
                withValues ? positions.address() : 0,
                theirValues.address(),
                count,
                Byte.SIZE * width),
        withValues ? List.of(sorted, values()) : List.of(sorted));
  }

  /** CUB sorts by the second column, gathers the first into that order, and sorts by it. */
  private Contest twoColumns(int firstBits, int secondBits) {
    Buffer<long[]> first = longs(Fill.RANDOM, 1, FIRST_COLUMN_BITS);
    Buffer<long[]> second = longs(Fill.RANDOM, 2, SECOND_COLUMN_BITS);
    long sorted = sorter.allocate(UINT64, count).address();
    long gathered = sorter.allocate(UINT64, count).address();
    long rows = sorter.allocate(INT32, count).address();
    List<SortColumn> columns =
        List.of(new SortColumn(first, ASCENDING), new SortColumn(second, ASCENDING));
    return new Contest(
        () -> sorter.argsort(columns, ourValues),
        () -> {
          sortPairs(second.address(), sorted, positions.address(), rows, count, secondBits);
          Cub.gather(first.address(), rows, gathered, count);
          sortPairs(gathered, sorted, rows, theirValues.address(), count, firstBits);
        },
        List.of(values()));
  }

  private Contest merge() {
    Buffer<long[]> keys = longs(Fill.RANDOM, 1, Long.SIZE);
    Buffer<long[]> ours = sorter.allocate(UINT64, count);
    Buffer<long[]> theirs = sorter.allocate(UINT64, count);
    int half = count / 2;
    sorter.sort(keys.slice(0, half), ASCENDING);
    sorter.sort(keys.slice(half, count), ASCENDING);
    return new Contest(
        () ->
            sorter.merge(
                keys.slice(0, half).with(positions.slice(0, half)),
                keys.slice(half, count).with(positions.slice(half, count)),
                ASCENDING,
                ours.with(ourValues)),
        () ->
            Cub.mergeHalves(
                keys.address(),
                theirs.address(),
                positions.address(),
                theirValues.address(),
                count),
        List.of(new Outputs(ours, theirs, Long.BYTES), values()));
  }

  private int[] evenOffsets(int length) {
    return IntStream.rangeClosed(0, count / length).map(i -> i * length).toArray();
  }

  /** A length's reciprocal is uniform, so each doubling of the length has as many rows. */
  private int[] mixedOffsets(int shortest, int longest) {
    Random random = new Random(1);
    IntStream starts =
        IntStream.iterate(
            0,
            start -> start < count,
            start -> start + (int) (1 / random.nextDouble(1.0 / longest, 1.0 / shortest)));
    return IntStream.concat(starts, IntStream.of(count)).toArray();
  }

  private Contest segments(int[] offsets) {
    Segments segments = sorter.segments(offsets);
    long theirOffsets = sorter.upload(Buffer.of(offsets)).address();
    Buffer<int[]> keys = ints(Fill.RANDOM);
    Buffer<int[]> ours = sorter.allocate(UINT32, count);
    Buffer<int[]> theirs = sorter.allocate(UINT32, count);
    return new Contest(
        () -> sorter.sortSegments(keys.with(positions), segments, ASCENDING, ours.with(ourValues)),
        () ->
            Cub.sortSegments(
                keys.address(),
                theirs.address(),
                positions.address(),
                theirValues.address(),
                count,
                theirOffsets,
                offsets.length - 1),
        List.of(new Outputs(ours, theirs, Integer.BYTES), values()));
  }
}
