package dev.sortie.kernels;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;

/** Checks the operations on arrays of several dimensions: sorts along an axis, and bin sorts. */
final class ArrayChecks {
  /** A layout, and where it puts each element, in row-major order. */
  private static final class View {
    final Layout layout;
    final int[] elements;

    /** Lays the dimensions out in any order and direction, and at times repeats along one. */
    View(Trial t, int[] shape) {
      List<Integer> fastestFirst = new ArrayList<>();
      IntStream.range(0, shape.length).forEach(d -> fastestFirst.add(0, d));
      boolean plain = t.random.nextInt(3) == 0;
      if (!plain) {
        Collections.shuffle(fastestFirst, t.random);
      }
      long[] strides = new long[shape.length];
      long offset = 0;
      long step = 1;
      for (int d : fastestFirst) {
        strides[d] = plain ? step : step * t.oneOf(1, 1, 1, -1, -1, 0);
        offset += strides[d] < 0 ? step * Math.max(0, shape[d] - 1) : 0;
        step *= shape[d];
      }
      layout = plain ? Layout.of(shape) : Layout.of(shape).strided(offset, strides);
      int[] places = {(int) offset};
      for (int d = 0; d < shape.length; d++) {
        int size = shape[d];
        int stride = (int) strides[d];
        places =
            Arrays.stream(places)
                .flatMap(start -> IntStream.range(0, size).map(i -> start + i * stride))
                .toArray();
      }
      elements = places;
    }
  }

  private ArrayChecks() {}

  static void axis(Trial t) {
    int[] shape = new int[1 + t.random.nextInt(4)];
    int left = t.count;
    for (int d = 1; d < shape.length; d++) {
      shape[d] = 1 + t.upTo((int) (0.8 * Math.sqrt(left)));
      left /= shape[d];
    }
    shape[0] = left;
    axis(t, shape, t.random.nextInt(shape.length));
  }

  @SuppressWarnings("unchecked")
  static void axis(Trial t, int[] shape, int axis) {
    View view = new View(t, shape);
    Numbers array = t.keys.select(view.elements);
    int length = shape[axis];
    int step = Arrays.stream(shape).skip(axis + 1L).reduce(1, (a, b) -> a * b);
    int[] sources = new int[array.count()];
    for (int first = 0; first < sources.length; first++) {
      if (first / step % length == 0) {
        IntStream line = IntStream.iterate(first, i -> i + step).limit(length);
        int[] sorted = Numbers.sorted(line, array.comparator(t.order));
        for (int i = 0; i < length; i++) {
          sources[first + i * step] = sorted[i];
        }
      }
    }
    Buffer<Object> input = t.place(t.keys);
    Buffer<Object> values =
        t.random.nextInt(4) == 0
            ? input.slice(0, sources.length)
            : t.blank(array.type, sources.length);
    Buffer<?> indices = t.blank(ValueType.INT64, sources.length);
    int named = t.oneOf(axis, axis - shape.length);
    t.sorter.sortAxis(input, view.layout, named, t.order, values, (Buffer<long[]>) indices);
    Trial.assertHolds(array.select(sources), values, "values");
    int[] places = Arrays.stream(sources).map(source -> source / step % length).toArray();
    Trial.assertHolds(Numbers.of(ValueType.INT64, places), indices, "indices");
  }

  static void binsOnAGrid(Trial t) {
    int dimensions = t.oneOf(1, 1, 2, 3, 3);
    int points = t.count / dimensions;
    int[] bins =
        IntStream.generate(() -> 1 + t.upTo(300 / dimensions / dimensions))
            .limit(dimensions)
            .toArray();
    boolean givesBounds = t.random.nextBoolean();
    double[] min = new double[dimensions];
    double[] max = new double[dimensions];
    int[] ids = new int[points];
    Comparator<Integer> within = Numbers.ALL_TIE;
    for (int d = 0; d < dimensions; d++) {
      Numbers keys =
          t.keys.select(IntStream.iterate(d, i -> i + dimensions).limit(points).toArray());
      double[] reals = Arrays.stream(keys.values).mapToDouble(keys.type::real).toArray();
      DoubleSummaryStatistics finite =
          Arrays.stream(reals)
              .filter(Double::isFinite)
              .limit(givesBounds ? 4 : points)
              .summaryStatistics();
      min[d] = finite.getCount() == 0 ? 0 : finite.getMin();
      max[d] = finite.getCount() == 0 ? 0 : finite.getMax();
      for (int i = 0; i < points; i++) {
        ids[i] = ids[i] * bins[d] + bin(reals[i], min[d], max[d], bins[d]);
      }
      within = within.thenComparing(keys.comparator(t.order));
    }
    Grid grid = givesBounds ? Grid.of(bins).between(min, max) : Grid.of(bins);
    Buffer<Object> keys = t.place(t.keys).slice(0, (long) points * dimensions);
    int binCount = Arrays.stream(bins).reduce(1, (a, b) -> a * b);
    if (t.random.nextBoolean()) {
      checkBins(t, t.sorter.binSort(keys, grid, t.order), ids, binCount, within);
    } else {
      checkBins(t, t.sorter.binSort(keys, grid), ids, binCount, Numbers.ALL_TIE);
    }
  }

  private static int bin(double key, double min, double max, int bins) {
    if (key <= min) {
      return 0;
    }
    double place = (key / 2 - min / 2) * (bins / (max / 2 - min / 2));
    return Double.isNaN(place) || key >= max ? bins - 1 : (int) Math.min(place, bins - 1);
  }

  @SuppressWarnings("unchecked")
  static void binsByIds(Trial t) {
    int bins = 1 + t.upTo(70_000);
    int[] given = t.random.ints(t.count, -1, bins + 2).toArray();
    int[] ids = Arrays.stream(given).map(id -> Math.max(0, Math.min(id, bins - 1))).toArray();
    Buffer<int[]> buffer = (Buffer<int[]>) (Buffer<?>) t.place(Numbers.of(ValueType.INT32, given));
    if (t.random.nextInt(4) == 0) {
      checkBins(t, t.sorter.binSortByIds(buffer, bins), ids, bins, Numbers.ALL_TIE);
    } else {
      Bins result = t.sorter.binSortByIds(buffer, bins, t.place(t.keys), t.order);
      checkBins(t, result, ids, bins, t.keys.comparator(t.order));
    }
  }

  private static void checkBins(
      Trial t, Bins result, int[] ids, int bins, Comparator<Integer> within) {
    try (result) {
      int[] counts = new int[bins];
      Arrays.stream(ids).forEach(id -> counts[id]++);
      int[] offsets = new int[bins + 1];
      Arrays.setAll(offsets, i -> i == 0 ? 0 : offsets[i - 1] + counts[i - 1]);
      int[] permutation =
          Numbers.sorted(
              IntStream.range(0, ids.length),
              Comparator.<Integer>comparingInt(i -> ids[i]).thenComparing(within));
      assertArrayEquals(counts, result.counts().toArray(), "counts");
      assertArrayEquals(offsets, result.offsets().toArray(), "offsets");
      assertArrayEquals(permutation, result.permutation().toArray(), "permutation");
      checkPermute(t, result, permutation);
    }
  }

  private static void checkPermute(Trial t, Bins result, int[] permutation) {
    int rows = permutation.length;
    int[] shape = Arrays.copyOf(new int[] {rows, 1 + t.upTo(2), 2}, 1 + t.random.nextInt(3));
    View view = new View(t, shape);
    int row = view.elements.length / Math.max(1, rows);
    Numbers values = Numbers.of(t.keys.type, Shape.RANDOM, rows * row, t.random);
    Buffer<Object> input = t.place(values);
    Buffer<Object> output = t.random.nextBoolean() ? input : t.blank(values.type, values.count());
    result.permute(input, view.layout, output);
    int[] sources =
        Arrays.stream(permutation)
            .flatMap(i -> Arrays.stream(view.elements, i * row, (i + 1) * row))
            .toArray();
    Trial.assertHolds(values.select(sources), output, "permuted values");
  }
}
