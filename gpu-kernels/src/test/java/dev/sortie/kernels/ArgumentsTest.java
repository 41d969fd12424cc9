package dev.sortie.kernels;

import static dev.sortie.kernels.Order.ASCENDING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The checks lie above the back ends, so one back end shows them for both. */
class ArgumentsTest {
  private final Sorter sorter = Sorter.cpu();
  private final List<String> launches = new ArrayList<>();
  private final Buffer<int[]> four = sorter.upload(Buffer.of(new int[] {4, 3, 2, 1}));
  private final Buffer<int[]> other = sorter.allocate(ElementType.INT32, 4);
  private final Buffer<int[]> three = Buffer.of(new int[3]);
  private final Buffer<long[]> longs = Buffer.of(new long[4]);
  private final RadixSort radix = sorter.radixSort(ASCENDING);

  @BeforeEach
  void watchLaunches() {
    sorter.debug(launches::add);
  }

  @AfterEach
  void close() {
    sorter.close();
  }

  private void refuses(String message, Executable call) {
    String actual = assertThrows(IllegalArgumentException.class, call).getMessage();
    assertTrue(actual.startsWith(message), actual);
    assertEquals(List.of(), launches);
    assertArrayEquals(new int[] {4, 3, 2, 1}, four.toArray());
  }

  @Test
  void mismatchedLengths() {
    refuses("output must have 4 elements, but has 3", () -> radix.sort(four, three));
    refuses("input.values must have 4", () -> sorter.sort(four.with(three), ASCENDING));
    refuses("indices must have 4", () -> sorter.argsort(four, ASCENDING, three));
    List<SortColumn> columns =
        List.of(new SortColumn(four, ASCENDING), new SortColumn(three, ASCENDING));
    refuses("columns[1] must have 4", () -> sorter.argsort(columns, other));
    refuses("columns must not be empty", () -> sorter.argsort(List.of(), other));
    refuses("output must have at most 3", () -> sorter.topK(three, ASCENDING, four));
    refuses("indices must have at most 3", () -> sorter.argTopK(three, ASCENDING, four));
    refuses("n must be from 0 to below 4", () -> sorter.nthElement(four, ASCENDING, 4));
    refuses("n must be from 0", () -> sorter.nthElement(four, ASCENDING, -1));
    refuses("output must have 7", () -> sorter.merge(four, three, ASCENDING, other));
    refuses("output must have 3", () -> sorter.copy(three, four));
    refuses("keys must have 4", () -> sorter.binSortByIds(four, 2, three, ASCENDING));
    refuses("from must be from 0 to 4", () -> four.slice(-1, 2));
    refuses("to must be from 2 to 4", () -> four.slice(2, 5));
  }

  @Test
  void mismatchedTypes() {
    Buffer<int[]> unsigned = Buffer.of(ElementType.UINT32, new int[4]);
    refuses("output must be INT32 keys, as input is", () -> radix.sort(four, unsigned));
    refuses("output must be INT32 keys with INT64", () -> radix.sort(four.with(longs), other));
    refuses("right must be INT32 keys", () -> sorter.merge(four, unsigned, ASCENDING, other));
    refuses("indices must be INT32 or INT64", () -> sorter.argsort(four, ASCENDING, unsigned));
    Pairs<int[]> narrow = four.with(Buffer.of(new short[4]));
    refuses("input.values must be of 4 or 8 bytes", () -> sorter.sort(narrow, ASCENDING));
    refuses("input.values overlaps", () -> sorter.sort(four.with(four), ASCENDING));
  }

  @Test
  void badRadixOptions() {
    refuses("beginBit must not be negative", () -> radix.bits(-1, 8));
    refuses("endBit must be at least 9", () -> radix.bits(9, 8));
    refuses("endBit must be at most 32, but is 33", () -> radix.bits(0, 33).sort(four, other));
    refuses("output overlaps the input", () -> radix.overwritingInput().sort(four, four));
    Buffer<byte[]> small = sorter.allocate(ElementType.INT8, radix.scratchBytes(four) - 1);
    refuses("scratch must hold", () -> radix.scratch(small).sort(four, other));
    refuses("scratch must be on the device", () -> radix.scratch(longs).sort(four, other));
    refuses("scratch overlaps", () -> radix.scratch(other).sort(four, other));
  }

  @Test
  void badSegments() {
    refuses("offsets must not fall, but offsets[2] is 1", () -> sorter.segments(0, 3, 1, 4));
    refuses("offsets must start with 0", () -> sorter.segments(1, 4));
    refuses("offsets must start with 0", sorter::segments);
    Segments five = sorter.segments(0, 2, 5);
    refuses("segments must end at", () -> sorter.sortSegments(four, five, ASCENDING, four));
    refuses("runs must end at", () -> sorter.mergeRuns(four, five, ASCENDING, four));
    refuses(
        "groupLength must be one of [2, 4,", () -> sorter.networkSort(three, 3, ASCENDING, three));
    refuses(
        "input must be whole groups of 2", () -> sorter.networkSort(three, 2, ASCENDING, three));
    refuses(
        "groupLength must be from 1 to 4096", () -> sorter.bitonicSort(four, 0, ASCENDING, four));
    refuses("groupLength must be from", () -> sorter.bitonicSort(four, 4097, ASCENDING, four));
  }

  @Test
  void badLayouts() {
    Layout square = Layout.of(2, 2);
    refuses("axis must be from -2 to 1, but is 2", () -> sortAxis(square, 2));
    refuses("axis must be from -2 to 1, but is -3", () -> sortAxis(square, -3));
    refuses("layout reaches from element 1 to 4", () -> sortAxis(square.strided(1, 2, 1), 0));
    refuses("layout reaches from element -1 to 2", () -> sortAxis(square.strided(0, 2, -1), 0));
    refuses("layout reaches", () -> sortAxis(square.strided(Long.MAX_VALUE, 2, 1), 0));
    refuses("values must have 3", () -> sortAxis(Layout.of(3), 0));
    refuses(
        "indices overlaps values",
        () -> sorter.sortAxis(longs, square, 0, ASCENDING, longs, longs));
    refuses("strides must have 2", () -> square.strided(0, 1));
    refuses("strides must be from", () -> square.strided(0, Long.MIN_VALUE, 1));
    refuses("offset must not be negative", () -> square.strided(-1, 2, 1));
    refuses("shape must have a dimension", Layout::of);
    refuses("shape [2, -1] is negative", () -> Layout.of(2, -1));
  }

  private void sortAxis(Layout layout, int axis) {
    sorter.sortAxis(four, layout, axis, ASCENDING, other, longs);
  }

  @Test
  void badBins() {
    refuses("bins must have 1 to 3 dimensions", () -> Grid.of(2, 2, 2, 2));
    refuses("bins must be positive", () -> Grid.of(-2, -2));
    refuses("bins must be positive", () -> sorter.binSortByIds(four, 0));
    refuses("min must be finite", () -> Grid.of(2).between(Double.NaN, 1));
    refuses("max must be finite and at least 2.0", () -> Grid.of(2).between(2, 1));
    refuses("min must have 2", () -> Grid.of(2, 2).between(new double[1], new double[2]));
    refuses("keys must have 3 elements a point", () -> sorter.binSort(four, Grid.of(2, 2, 2)));
    Bins bins = sorter.binSortByIds(four, 5);
    launches.clear();
    refuses("layout must have 4 rows", () -> bins.permute(three, Layout.of(3), three));
    refuses("layout reaches", () -> bins.permute(four, Layout.of(4, 2), other));
    bins.close();
    assertThrows(IllegalStateException.class, () -> bins.permute(four, Layout.of(4), other));
  }

  /** The memory is never touched, so it costs nothing. */
  @Test
  void tooManyElements() {
    Buffer<byte[]> huge = sorter.allocate(ElementType.INT8, 1L << 31);
    String limit = " has 2147483648 elements, but the most in one call is 1073741823";
    refuses("input" + limit, () -> sorter.sort(huge, ASCENDING));
    refuses("keys" + limit, () -> sorter.isSorted(huge, ASCENDING));
    refuses("keys has 1073741824", () -> sorter.nthElement(huge.slice(0, 1 << 30), ASCENDING, 0));
    Buffer<byte[]> half = huge.slice(0, 1 << 29);
    refuses("output has", () -> sorter.merge(half, half, ASCENDING, huge.slice(0, 1 << 30)));
    refuses("shape [65536, 65536] has more elements", () -> Layout.of(1 << 16, 1 << 16));
    refuses("bins must be positive and fewer than", () -> Grid.of(1 << 16, 1 << 16));
    refuses("length must be from 0", () -> sorter.allocate(ElementType.INT64, Long.MAX_VALUE));
    assertThrows(IllegalStateException.class, huge::toArray);
  }

  @Test
  void closedAndForeignBuffers() {
    Buffer<int[]> slice = other.slice(0, 4);
    other.close();
    other.close();
    refuses("output is closed", () -> radix.sort(four, other));
    refuses("input.values is closed", () -> sorter.sort(four.with(slice), ASCENDING));
    assertThrows(IllegalStateException.class, slice::toArray);
    Segments segments = sorter.segments(0, 4);
    segments.close();
    refuses("segments is closed", () -> sorter.sortSegments(four, segments, ASCENDING, four));
    try (Sorter second = Sorter.cpu()) {
      refuses("keys belongs to another sorter", () -> second.isSorted(four, ASCENDING));
    }
    sorter.close();
    assertThrows(IllegalStateException.class, () -> sorter.sort(three, ASCENDING));
    assertThrows(IllegalStateException.class, four::address);
    four.close();
  }

  @Test
  void nulls() {
    assertEquals(
        "order",
        assertThrows(NullPointerException.class, () -> sorter.sort(four, null)).getMessage());
    assertEquals(
        "output",
        assertThrows(NullPointerException.class, () -> radix.sort(four, null)).getMessage());
  }
}
