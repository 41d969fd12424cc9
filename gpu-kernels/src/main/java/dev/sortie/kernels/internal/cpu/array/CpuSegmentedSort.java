package dev.sortie.kernels.internal.cpu.array;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.array.Cores;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.array.SortInput;
import dev.sortie.kernels.internal.array.SortOutput;
import dev.sortie.kernels.internal.array.Spans;
import dev.sortie.kernels.internal.cpu.sort.CpuRowSort;
import dev.sortie.kernels.internal.cpu.sort.Gather;
import dev.sortie.kernels.internal.cpu.sort.Partition;
import dev.sortie.kernels.internal.cpu.sort.RangeSearch;
import dev.sortie.kernels.internal.cpu.sort.RangeWords;
import dev.sortie.kernels.internal.cpu.sort.WordSort;
import dev.sortie.kernels.internal.cpu.sort.Words;
import java.util.List;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;

/**
 * Sorts segments on all cores. One that would keep a core busy after the others have finished is
 * first cut into ranges of keys, at bounds from a sample.
 */
final class CpuSegmentedSort {
  private static final int SAMPLES_PER_PART = 32;
  private static final int MOST_PARTS = 1024;

  private final SortInput in;
  private final Spans segments;
  private final Supplier<WordSort> wordSorts;
  private final SortOutput out;
  private final ScratchAllocator workspace;
  private final CpuPairSort pairs;

  CpuSegmentedSort(
      SortInput in,
      Spans segments,
      Supplier<WordSort> wordSorts,
      SortOutput out,
      ScratchAllocator workspace) {
    this.in = in;
    this.segments = segments;
    this.wordSorts = wordSorts;
    this.out = out;
    this.workspace = workspace;
    this.pairs = CpuPairSort.of(List.of(in.keys()), in.count(), workspace);
  }

  static int start(Spans spans, int index) {
    return spans.offsets() == 0
        ? index * spans.longest()
        : Memory.getInt(spans.offsets() + 4L * index);
  }

  void sort() {
    int huge = Math.max(2 * Cores.TASK_ROWS, in.count() / (2 * Cores.count() - 1));
    Queue<Integer> leftOver = new ConcurrentLinkedQueue<>();
    Cores.forRanges(
        in.count(),
        (from, to) -> {
          int first = firstStartingAt(from);
          int end = firstStartingAt(to);
          // Nothing else starts in a range after a segment that is longer than it.
          if (first < end && start(segments, end) - start(segments, end - 1) > huge) {
            leftOver.add(--end);
          }
          if (first < end) {
            sortWhole(first, end);
          }
        });
    leftOver.forEach(index -> sortInParts(start(segments, index), start(segments, index + 1)));
  }

  private int firstStartingAt(int row) {
    int low = 0;
    int high = segments.count();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (start(segments, middle) < row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void sortWhole(int first, int end) {
    CpuRowSort sort = pairs.rowSort(wordSorts.get());
    pairs.listRows(start(segments, first), start(segments, end));
    for (int i = first; i < end; i++) {
      int to = start(segments, i + 1);
      sort.sort(start(segments, i), to, to);
    }
    pairs.move(sort, start(segments, first), start(segments, end), in, out);
  }

  private static int partsOf(int rows) {
    return Math.min(Math.min(4 * Cores.count(), rows / Cores.TASK_ROWS), MOST_PARTS);
  }

  /** What a sort of one segment takes from its workspace, beside two words for each row. */
  static long bytesForParts(int rows) {
    return (12L + RangeWords.BUFFER_BYTES) * partsOf(rows) + 3 * ScratchAllocator.ALIGNMENT;
  }

  private void sortInParts(int from, int to) {
    int[] starts = listRowsByPart(from, to, sampleBounds(from, to, partsOf(to - from)));
    Cores.forEach(
        starts.length - 1,
        part -> {
          CpuRowSort sort = pairs.rowSort(wordSorts.get());
          sort.sort(starts[part], starts[part + 1], starts[part + 1]);
          pairs.move(sort, starts[part], starts[part + 1], in, out);
        });
  }

  private Table sampleBounds(int from, int to, int parts) {
    SplittableRandom random = new SplittableRandom(from);
    int end = from + parts * SAMPLES_PER_PART;
    for (int i = from; i < end; i++) {
      Words.put(pairs.words(), i, random.nextInt(from, to));
    }
    CpuRowSort sort = pairs.rowSort(wordSorts.get());
    sort.sort(from, end, end);
    long rows = workspace.take(4L * parts);
    for (int part = 1; part < parts; part++) {
      sort.writeOrder(from + part * SAMPLES_PER_PART, 1, rows + 4L * (part - 1));
    }
    KeyArray keys = in.keys();
    long bounds = workspace.take(8L * parts);
    Gather.fixed(keys.address(), keys.width(), rows, parts - 1, bounds);
    return CpuPairSort.table(List.of(keys.at(bounds)), parts - 1);
  }

  /** A counting pass in as many slices as parts. Returns where each part starts, and the end. */
  private int[] listRowsByPart(int from, int to, Table bounds) {
    int parts = bounds.rows() + 1;
    int[] slices = Slices.even(from, to, parts);
    long ids = pairs.spare();
    long buffers = workspace.take((long) RangeWords.BUFFER_BYTES * parts);
    int[][] places = new int[parts][];
    Cores.forEach(
        parts,
        i -> {
          KeyArray keys = in.keys().at(in.keys().address() + (long) in.keys().width() * slices[i]);
          int rows = slices[i + 1] - slices[i];
          new RangeSearch(CpuPairSort.table(List.of(keys), rows), pairs.keys(), bounds)
              .findPartitions(ids + 4L * slices[i], buffers + (long) RangeWords.BUFFER_BYTES * i);
          places[i] = Partition.count(ids + 4L * slices[i], rows, parts);
        });
    int[] starts = Slices.countsToPlaces(places, parts, from);
    Cores.forEach(
        parts,
        i -> {
          // A copy of its own, so that no two cores write to one cache line.
          int[] next = places[i].clone();
          for (int row = slices[i]; row < slices[i + 1]; row++) {
            Words.put(pairs.words(), next[Memory.getInt(ids + 4L * row)]++, row);
          }
        });
    return starts;
  }
}
