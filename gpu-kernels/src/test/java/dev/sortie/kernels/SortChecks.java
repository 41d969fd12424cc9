package dev.sortie.kernels;

import static dev.sortie.kernels.Trial.range;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Checks the sorts, selections and merges against the JDK's stable sort. */
final class SortChecks {
  private SortChecks() {}

  static void radix(Trial t) {
    t.checkMove(
        range(0, t.count),
        t.sorted(0, t.count),
        (in, out) -> assertSame(out, t.sorter.radixSort(t.order).sort(in, out)));
  }

  /** A bit range in a double buffer or not, with exactly the scratch that was asked for. */
  static void radixOptions(Trial t) {
    int keyBits = 8 * t.keys.type.width;
    int begin = t.upTo(keyBits);
    int end = keyBits - t.upTo(keyBits - begin);
    long[] digits =
        Arrays.stream(t.keys.values)
            .mapToLong(key -> unsignedInOrder(t.keys.type, key))
            .map(key -> begin == end ? 0 : key << (64 - end) >>> (64 - end + begin))
            .toArray();
    Comparator<Integer> ascending = (a, b) -> Long.compareUnsigned(digits[a], digits[b]);
    int[] expected =
        Numbers.sorted(
            IntStream.range(0, t.count),
            t.order == Order.ASCENDING ? ascending : ascending.reversed());

    boolean overwrite = t.random.nextBoolean();
    RadixSort plain = t.sorter.radixSort(t.order).bits(begin, end);
    RadixSort sort = overwrite ? plain.overwritingInput() : plain;
    Rows<Object> input = t.rows(range(0, t.count));
    Rows<Object> output = overwrite || t.random.nextBoolean() ? t.blankRows(t.count) : input;
    long bytes = sort.scratchBytes(input);
    try (Buffer<byte[]> scratch = t.sorter.allocate(ElementType.INT8, bytes + 1)) {
      t.assertRows(expected, sort.scratch(scratch.slice(1, bytes + 1)).sort(input, output));
    }
  }

  private static long unsignedInOrder(ValueType type, byte[] key) {
    long bits = ValueType.bits(key);
    long sign = 1L << (8 * type.width - 1);
    if (type.kind != Kind.FLOAT) {
      return type.kind == Kind.SIGNED ? bits ^ sign : bits;
    }
    double real = type.real(key);
    return Double.isNaN(real) ? -1 : real < 0 ? ~bits : bits | sign;
  }

  static void argsort(Trial t) {
    Buffer<Object> keys = t.place(t.keys);
    checkIndices(t, t.sorted(0, t.count), indices -> t.sorter.argsort(keys, t.order, indices));
    Trial.assertHolds(t.keys, keys, "keys");
  }

  static void argsortByColumns(Trial t) {
    List<Numbers> columns = new ArrayList<>();
    for (int i = t.random.nextInt(3); i >= 0; i--) {
      ValueType type = t.oneOf(ValueType.UINT8, ValueType.INT64, ValueType.FLOAT);
      columns.add(Numbers.of(type, t.oneOf(Shape.values()), t.count, t.random));
    }
    columns.add(t.random.nextInt(columns.size() + 1), t.keys);
    List<SortColumn> by = new ArrayList<>();
    Comparator<Integer> comparator = Numbers.ALL_TIE;
    for (Numbers column : columns) {
      Order order = column == t.keys ? t.order : t.oneOf(Order.values());
      by.add(new SortColumn(t.place(column), order));
      comparator = comparator.thenComparing(column.comparator(order));
    }
    int[] expected = Numbers.sorted(IntStream.range(0, t.count), comparator);
    checkIndices(t, expected, indices -> t.sorter.argsort(by, indices));
  }

  private static void checkIndices(Trial t, int[] expected, Consumer<Buffer<?>> operation) {
    ValueType type = t.oneOf(ValueType.INT32, ValueType.INT64);
    Buffer<Object> indices = t.blank(type, expected.length);
    operation.accept(indices);
    Trial.assertHolds(Numbers.of(type, expected), indices, "indices");
  }

  static void isSorted(Trial t) {
    int[] rows = t.sorted(0, t.count);
    assertEquals(
        Arrays.equals(rows, range(0, t.count)), t.sorter.isSorted(t.place(t.keys), t.order));
    assertTrue(t.sorter.isSorted(t.place(t.keys.select(rows)), t.order));
    if (t.count > 1) {
      int at = t.oneOf(1, t.count - 1, 1 + t.random.nextInt(t.count - 1));
      int moved = rows[at];
      rows[at] = rows[at - 1];
      rows[at - 1] = moved;
      boolean tie = t.keys.comparator(t.order).compare(rows[at], moved) == 0;
      assertEquals(tie, t.sorter.isSorted(t.place(t.keys.select(rows)), t.order));
    }
  }

  static void selection(Trial t) {
    int[] sorted = t.sorted(0, t.count);
    t.checkMove(
        range(0, t.count),
        Arrays.copyOf(sorted, t.upTo(t.count)),
        (in, out) -> t.sorter.topK(in, t.order, out));
    Buffer<Object> keys = t.place(t.keys);
    int[] first = Arrays.copyOf(sorted, t.count - t.upTo(t.count));
    checkIndices(t, first, indices -> t.sorter.argTopK(keys, t.order, indices));
    if (t.count > 0) {
      for (int n : new int[] {t.oneOf(0, t.count - 1), t.random.nextInt(t.count)}) {
        assertEquals(sorted[n], t.sorter.nthElement(keys, t.order, n), "element " + n);
      }
    }
  }

  static void mergeTwo(Trial t) {
    int middle = t.oneOf(t.upTo(t.count), t.count / 2, t.count - t.upTo(t.count));
    Rows<Object> right = t.rows(t.sorted(middle, t.count));
    t.checkMove(
        t.sorted(0, middle),
        t.sorted(0, t.count),
        (left, out) -> t.sorter.merge(left, right, t.order, out));
  }

  static void mergeRuns(Trial t) {
    int[] offsets = offsets(t, t.upTo(100));
    try (Segments runs = t.sorter.segments(offsets)) {
      t.checkMove(
          t.sorted(offsets),
          t.sorted(0, t.count),
          (in, out) -> t.sorter.mergeRuns(in, runs, t.order, out));
    }
  }

  static void segments(Trial t) {
    segments(t, offsets(t, t.upTo(t.count / 4 + 2)));
  }

  static void segments(Trial t, int[] offsets) {
    try (Segments segments = t.sorter.segments(offsets)) {
      t.checkMove(
          range(0, t.count),
          t.sorted(offsets),
          (in, out) -> t.sorter.sortSegments(in, segments, t.order, out));
    }
  }

  /** The cuts crowd at the start, so the segments are of every size. */
  private static int[] offsets(Trial t, int cuts) {
    IntStream inner = IntStream.generate(() -> t.upTo(t.count)).limit(cuts);
    return IntStream.concat(IntStream.of(0, t.count), inner).sorted().toArray();
  }

  static void network(Trial t) {
    network(t, 2 << t.random.nextInt(6));
  }

  static void network(Trial t, int length) {
    int[] expected = sortedGroups(t, length);
    t.checkMove(
        range(0, expected.length),
        expected,
        (in, out) -> t.sorter.networkSort(in, length, t.order, out));
  }

  static void bitonic(Trial t) {
    int most = Math.max(1, Math.min(4096, t.count));
    bitonic(t, t.oneOf(most, 1 + t.upTo(most - 1)));
  }

  static void bitonic(Trial t, int length) {
    int[] expected = sortedGroups(t, length);
    t.checkMove(
        range(0, expected.length),
        expected,
        (in, out) -> t.sorter.bitonicSort(in, length, t.order, out));
  }

  private static int[] sortedGroups(Trial t, int length) {
    return t.sorted(IntStream.rangeClosed(0, t.count / length).map(i -> i * length).toArray());
  }
}
