package dev.sortie.kernels.internal.cuda.sort;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.Primitives;
import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.driver.CudaContext;
import dev.sortie.kernels.internal.cuda.driver.CudaStream;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.cuda.driver.WorkMemory;
import dev.sortie.kernels.internal.cuda.sort.SortMethod.Route;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.BiFunction;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A sample only chooses the method, so each must be right for any keys, also those that it would
 * seldom be chosen for.
 */
@TestInstance(Lifecycle.PER_CLASS)
abstract class SortMethodContract {
  private static final long MEMORY_BYTES = 16 << 20;

  private final Random random = new Random();
  private final List<String> launches = new ArrayList<>();
  private Primitives primitives;
  private long memory;
  private CudaContext device;
  private DeviceWork work;
  private int capacity;

  enum KeySpread {
    EVEN,
    ZIPF,
    SPARSE_BITS,
    NORMAL,
    FEW,
    TIED_RUNS,
    DESCENDING,
    EXTREMES
  }

  /** Aborts the test if its driver is not there. */
  protected abstract void requireDriver();

  /** Once for all tests, since a sanitizer takes seconds to load the kernels. */
  @BeforeAll
  void open() {
    requireDriver();
    primitives = LowLimits.primitives();
    memory = primitives.allocate(MEMORY_BYTES);
    device = new CudaContext(0);
    work =
        new DeviceWork(CudaStream.forArrays(device), 1, new WorkMemory.Stack(memory, MEMORY_BYTES));
    work.stream().logLaunches(line -> launches.add(line.substring(0, line.indexOf(':'))));
    capacity = BucketSort.capacity(work);
  }

  @BeforeEach
  void startAfresh() {
    random.setSeed(26);
    launches.clear();
    work.release(memory);
  }

  @AfterAll
  void close() {
    if (work != null) {
      work.stream().drain();
      work.stream().close();
      device.close();
      primitives.free(memory);
      primitives.close();
    }
  }

  private long[] keys(KeySpread spread, int rows) {
    long[] extremes = {0, -1, 1, Long.MIN_VALUE, Long.MAX_VALUE, 0x7ffL << 52, 0xfffL << 52};
    IntToLongFunction key =
        switch (spread) {
          case EVEN -> row -> random.nextLong();
          case ZIPF -> row -> scramble((long) Math.pow(rows, random.nextDouble()));
          case SPARSE_BITS -> row -> random.longs(3).reduce(-1, (a, b) -> a & b);
          case NORMAL -> row -> Double.doubleToLongBits(random.nextGaussian());
          case FEW -> row -> scramble(random.nextInt(9));
          case TIED_RUNS -> row -> scramble(row / 70);
          case DESCENDING -> row -> rows - row;
          case EXTREMES -> row -> extremes[random.nextInt(extremes.length)];
        };
    return IntStream.range(0, rows).mapToLong(key).toArray();
  }

  private static long scramble(long number) {
    return number * 0x9e3779b97f4a7c15L;
  }

  private KeyArray anyType(int width) {
    Kind kind = List.of(Kind.SIGNED, Kind.UNSIGNED, Kind.FLOAT).get(random.nextInt(3));
    return new KeyArray(0, kind, width, random.nextBoolean());
  }

  @ParameterizedTest
  @EnumSource
  void sampleSortTakesAnyKeysInOnePassOrSeveral(KeySpread spread) {
    long[] keys = keys(spread, 5 * capacity + random.nextInt(1000));
    for (int bitsAPass = 1; bitsAPass <= 3; bitsAPass++) {
      int bits = bitsAPass;
      check(
          keys,
          anyType(Long.BYTES),
          0,
          Long.SIZE,
          (scratch, job) -> new SampleSort(scratch, job, bits));
    }
    check(keys, anyType(Long.BYTES), 3, 59, SampleSort::new);
  }

  @Test
  void sampleSortLeavesAFrequentKeyAloneInItsBucket() {
    long[] keys = keys(KeySpread.EVEN, 12 * capacity);
    Arrays.setAll(keys, row -> row % 3 == 0 ? keys[row] : 42);
    check(keys, anyType(Long.BYTES), 0, Long.SIZE, SampleSort::new);
    assertEquals(1, launches.stream().filter(name -> name.startsWith("radix")).count());
    assertFalse(launches.contains("merge_chunks"));
  }

  @ParameterizedTest
  @EnumSource
  void prefixSortTakesAnyKeys(KeySpread spread) {
    long[] keys = keys(spread, 3 * capacity + random.nextInt(1000));
    check(keys, anyType(Long.BYTES), 0, Long.SIZE, byPrefix(2));
    check(keys, anyType(Long.BYTES), 5, 50, byPrefix(3));
    check(
        LongStream.of(keys).map(key -> key >> 32).toArray(),
        anyType(Integer.BYTES),
        0,
        Integer.SIZE,
        byPrefix(9));
  }

  @ParameterizedTest
  @CsvSource({"4", "8"})
  void sortsBucketsOfEverySizeAroundTheLimits(int width) {
    int chunked = BucketSort.MOST_CHUNKS * capacity;
    int[] sizes = {1, 0, capacity - 1, capacity, capacity + 1, chunked, chunked + 1, 513};
    List<Long> keys = new ArrayList<>();
    for (int bucket = 0; bucket < sizes.length; bucket++) {
      long prefix = (long) bucket << (Byte.SIZE * width - 3);
      random.longs(sizes[bucket], 0, 2000).forEach(low -> keys.add(prefix | low * 0x10101));
    }
    Collections.shuffle(keys, random);
    KeyArray type = new KeyArray(0, Kind.UNSIGNED, width, false);
    check(keys.stream().mapToLong(key -> key).toArray(), type, 0, Byte.SIZE * width, byPrefix(3));
    assertTrue(launches.containsAll(List.of("merge_chunks", "plan_tiles")), launches::toString);
  }

  @Test
  void prefixSortIsRefusedIfAKeyThatTheSampleMissedDiffersAboveThePrefix() {
    long[] keys = random.longs(2L * capacity, 0, 1L << 40).toArray();
    KeySurvey survey = new KeySurvey(false, keys[0], (1L << 40) - 1, 2);
    KeyArray type = new KeyArray(0, Kind.UNSIGNED, Long.BYTES, false);
    check(
        keys,
        type,
        0,
        Long.SIZE,
        (scratch, job) -> PrefixSort.of(scratch, job, survey, null).orElseThrow());
    keys[keys.length - 1] |= 1L << 40;
    assertTrue(
        PrefixSort.of(
                work,
                SortRequest.ofPositions(upload(keys, type), keys.length, 0, Long.SIZE),
                survey,
                null)
            .isEmpty());
  }

  @ParameterizedTest
  @EnumSource
  void shortlistFindsTheFirstRowsOfAnyKeys(KeySpread spread) {
    long[] keys = keys(spread, 40_000);
    KeyArray type = anyType(Long.BYTES);
    SortRequest job = SortRequest.ofPositions(upload(keys, type), keys.length, 0, Long.SIZE);
    int[] order = order(keys, type, -1);
    for (int wanted : new int[] {1, 1 + random.nextInt(300)}) {
      long out = work.take((long) Integer.BYTES * wanted);
      assertTrue(Shortlist.first(work, job, wanted, out));
      assertArrayEquals(Arrays.copyOf(order, wanted), work.getInts(out, wanted));
    }
  }

  /** Each key that the sample would take as the threshold is made the least, or the greatest. */
  @ParameterizedTest
  @CsvSource({"0, 60", "-1, 200"})
  void radixSelectTakesOverFromAMisledShortlist(long planted, int plantings) {
    int wanted = 100;
    long[] keys = keys(KeySpread.EVEN, 40_000);
    KeyArray type = new KeyArray(0, Kind.UNSIGNED, Long.BYTES, false);
    SortRequest job = SortRequest.ofPositions(upload(keys, type), keys.length, 0, Long.SIZE);
    long threshold = work.take(3 * Long.BYTES);
    for (int i = 0; i < plantings; i++) {
      work.launch(
          Kernel.PICK_THRESHOLD,
          1,
          job.maskedKeys().add(0, 0, keys.length, wanted, threshold, threshold + 2 * Long.BYTES));
      int row = work.getInts(threshold + Long.BYTES, 1)[0];
      keys[row] = planted;
      work.put(KernelStruct.of(planted), job.keys().address() + (long) Long.BYTES * row);
    }
    long out = work.take((long) Integer.BYTES * wanted);
    assertFalse(Shortlist.first(work, job, wanted, out));
    work.stream().await();
    primitives.selectFirst(type.at(job.keys().address()), keys.length, wanted, out, work::take);
    primitives.synchronize();
    assertArrayEquals(Arrays.copyOf(order(keys, type, -1), wanted), work.getInts(out, wanted));
  }

  @Test
  void shortlistThinsOutManyRowsInSeveralRounds() {
    long[] keys = keys(KeySpread.ZIPF, 1_500_000);
    KeyArray type = new KeyArray(0, Kind.SIGNED, Long.BYTES, false);
    int wanted = 1500;
    long out = work.take((long) Integer.BYTES * wanted);
    assertTrue(
        Shortlist.first(
            work,
            SortRequest.ofPositions(upload(keys, type), keys.length, 0, Long.SIZE),
            wanted,
            out));
    assertEquals(2, Collections.frequency(launches, "pass_threshold"));
    long last = LongStream.of(keys).sorted().skip(wanted).findFirst().orElseThrow();
    int[] order =
        TestTable.stablySorted(
            IntStream.range(0, keys.length).filter(row -> keys[row] <= last),
            (a, b) -> Long.compare(keys[a], keys[b]));
    assertArrayEquals(Arrays.copyOf(order, wanted), work.getInts(out, wanted));
  }

  @Test
  void oneBlockCountsMoreOfADigitThanItsNarrowCountersHold() {
    int rows = 1_200_000;
    long counts = work.takeZeroed(Integer.BYTES * 256 + Long.BYTES);
    long keys = work.takeZeroed((long) Integer.BYTES * rows);
    work.launch(
        Kernel.COUNT_DIGITS,
        1,
        DeviceKeys.words(keys, Integer.BYTES)
            .slots()
            .add(
                0,
                rows,
                work.tiles(Kernel.COUNT_DIGITS, rows),
                0,
                8,
                8,
                counts,
                counts + Integer.BYTES * 256));
    assertEquals(rows, work.getInts(counts, 1)[0]);
  }

  private static BiFunction<DeviceWork, SortRequest, SortMethod> byPrefix(int bits) {
    return (scratch, job) ->
        PrefixSort.of(scratch, job, new KeySurvey(false, 0, job.keyMask(), bits), null)
            .orElseThrow();
  }

  /** With any width of values, and in no more memory than the methods claim to need. */
  private void check(
      long[] keys,
      KeyArray type,
      int beginBit,
      int endBit,
      BiFunction<DeviceWork, SortRequest, SortMethod> make) {
    long mark = work.mark();
    int rows = keys.length;
    int valueWidth = Integer.BYTES * random.nextInt(3);
    long[] values =
        random.longs(rows).map(value -> valueWidth == Long.BYTES ? value : (int) value).toArray();
    long valuesIn = valueWidth == 0 ? 0 : upload(values, valueWidth);
    SortRequest job =
        new SortRequest(upload(keys, type), valuesIn, valueWidth, rows, beginBit, endBit);
    DevicePairs out = random.nextBoolean() ? job.input() : job.takeSpare(work);
    DevicePairs spare = job.takeSpare(work);
    boolean keepsKeys = valueWidth == 0 || random.nextInt(3) > 0;
    SortMethod method = make.apply(work.reusing(ArraySort.mostBytes(rows)), job);
    method.run(Route.into(work, job, method.passes(), out, spare), keepsKeys);

    int[] order = order(keys, type, job.keyMask());
    if (keepsKeys) {
      assertInOrder(keys, order, out.keys(), type.width());
    }
    if (valueWidth != 0) {
      assertInOrder(values, order, out.values(), valueWidth);
    }
    work.release(mark);
  }

  private static int[] order(long[] keys, KeyArray type, long mask) {
    long[] ordered = LongStream.of(keys).map(key -> type.ordered(key) & mask).toArray();
    return TestTable.stablySorted(
        IntStream.range(0, keys.length), (a, b) -> Long.compareUnsigned(ordered[a], ordered[b]));
  }

  private DeviceKeys upload(long[] keys, KeyArray type) {
    return DeviceKeys.of(upload(keys, type.width()), type.width(), type.kind(), type.descending());
  }

  private long upload(long[] numbers, int width) {
    return width == Long.BYTES
        ? work.put(KernelStruct.of(numbers))
        : work.put(LongStream.of(numbers).mapToInt(number -> (int) number).toArray());
  }

  private void assertInOrder(long[] numbers, int[] order, long address, int width) {
    if (width == Long.BYTES) {
      long[] found = new long[order.length];
      work.stream().get(address, found, 0, (long) width * order.length);
      assertArrayEquals(IntStream.of(order).mapToLong(row -> numbers[row]).toArray(), found);
    } else {
      assertArrayEquals(
          IntStream.of(order).map(row -> (int) numbers[row]).toArray(),
          work.getInts(address, order.length));
    }
  }
}
