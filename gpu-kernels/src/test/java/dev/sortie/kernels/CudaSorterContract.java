package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.cuda.LowLimits;
import dev.sortie.kernels.internal.cuda.driver.CallersStream;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the library must also do with a CUDA driver, real or not. */
abstract class CudaSorterContract extends SorterContract {
  /** Up to here one block sorts the rows, with no radix pass. */
  private static final int MOST_SHORT_ROWS = 4096;

  @Override
  protected IntStream edges() {
    return LowLimits.edges();
  }

  /** A key type and a value width for each. */
  static Stream<Arguments> radixKernels() {
    return Stream.of(ValueType.INT32, ValueType.UINT64, ValueType.FLOAT, ValueType.DOUBLE)
        .flatMap(type -> Stream.of(0, 4, 8).map(valueWidth -> Arguments.of(type, valueWidth)));
  }

  @ParameterizedTest
  @MethodSource("radixKernels")
  void takesSizesAroundEachRadixKernelsOwnTile(ValueType type, int valueWidth) {
    int tile = LowLimits.radixTile(type.kind == Kind.FLOAT, type.width, valueWidth);
    int edge = tile * (1 + MOST_SHORT_ROWS / tile);
    for (int count = edge - 1; count <= edge + 1; count++) {
      checkRadixPasses(Numbers.of(type, Shape.RANDOM, count, random), valueWidth);
    }
  }

  /**
   * From 256 rows of one digit value in a tile, the block's 512 threads store them. Each tile here
   * is full of stretches of one length. The last ends early, and its padding makes another.
   */
  @ParameterizedTest
  @MethodSource("radixKernels")
  void storesStretchesOfOneDigitAroundTheLongOnes(ValueType type, int valueWidth) {
    int tile = LowLimits.radixTile(type.kind == Kind.FLOAT, type.width, valueWidth);
    List<Integer> digits = new ArrayList<>();
    for (int length : new int[] {255, 256, 257, 511, 512, 513, 700}) {
      IntStream.range(0, tile).forEach(row -> digits.add(row / length));
      Collections.shuffle(digits.subList(digits.size() - tile, digits.size()), random);
    }
    byte[][] keys =
        digits.stream().limit(digits.size() - 256).map(type::ofBits).toArray(byte[][]::new);
    checkRadixPasses(new Numbers(type, keys), valueWidth);
  }

  private void checkRadixPasses(Numbers keys, int valueWidth) {
    try (Trial trial = new Trial(sorter, keys, valueWidth, any(Order.values()), random)) {
      SortChecks.radix(trial);
      if (valueWidth == Integer.BYTES) {
        SortChecks.argsort(trial);
      }
    }
  }

  /** Pairs fill the lists of runs, and long runs the radix sort's tables. */
  @Test
  void breaksTiesInTheRunsThatNeedMostMemory() {
    int count = Math.min(largestCount(), 200_000);
    for (int longRows : new int[] {MOST_SHORT_ROWS + 1, count}) {
      long[] first = new long[count];
      Arrays.setAll(first, i -> i < longRows ? ~(i / (MOST_SHORT_ROWS + 1)) : i / 2);
      Arrays.setAll(first, i -> first[i] * 0x9e3779b97f4a7c15L);
      long[] second = random.longs(count).toArray();
      int[] order = new int[count];
      sorter.argsort(
          List.of(
              new SortColumn(Buffer.of(first), Order.ASCENDING),
              new SortColumn(Buffer.of(second), Order.ASCENDING)),
          Buffer.of(order));
      Comparator<Integer> byBoth =
          Comparator.<Integer>comparingLong(i -> first[i]).thenComparingLong(i -> second[i]);
      assertArrayEquals(Numbers.sorted(IntStream.range(0, count), byBoth), order);
    }
  }

  /** Arrays travel through the two halves, of 8 MiB each, of a pinned buffer. */
  @Test
  void copiesArraysAroundTheSizesOfItsBuffer() {
    for (int kibibytes : new int[] {300, 8192, 16_384, 25_000}) {
      for (int extra = 0; extra <= 1; extra++) {
        long[] numbers = random.longs(128L * kibibytes + extra).toArray();
        try (Buffer<long[]> first = sorter.upload(Buffer.of(numbers));
            Buffer<long[]> second = sorter.upload(Buffer.of(numbers).slice(1, numbers.length))) {
          assertArrayEquals(numbers, first.toArray());
          assertArrayEquals(Arrays.copyOfRange(numbers, 1, numbers.length), second.toArray());
        }
      }
    }
  }

  /** Only the stream orders the caller's own work with the sorter's. */
  @Test
  void queuesOnTheCallersStreamUntilGivenAnother() {
    int[] keys = random.ints(20_000).toArray();
    Buffer<int[]> onDevice = sorter.upload(Buffer.of(keys));
    Arrays.fill(keys, 0, 100, 0);
    Arrays.sort(keys);
    try (CallersStream stream = new CallersStream()) {
      sorter.useStream(stream.handle());
      try {
        stream.zero(onDevice.address(), 100L * Integer.BYTES);
        sorter.sort(onDevice, Order.ASCENDING);
        assertArrayEquals(keys, stream.read(onDevice.address(), keys.length));
        sorter.sort(onDevice, Order.DESCENDING);
      } finally {
        sorter.useStream(0);
      }
    }
    int[] descending =
        IntStream.range(0, keys.length).map(i -> keys[keys.length - 1 - i]).toArray();
    assertArrayEquals(descending, onDevice.toArray());
  }
}
