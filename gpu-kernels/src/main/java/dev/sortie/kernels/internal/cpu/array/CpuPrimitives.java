package dev.sortie.kernels.internal.cpu.array;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.array.BinAxis;
import dev.sortie.kernels.internal.array.Cores;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.Primitives;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.array.SortInput;
import dev.sortie.kernels.internal.array.SortOutput;
import dev.sortie.kernels.internal.array.Spans;
import dev.sortie.kernels.internal.cpu.sort.CpuRadixSort;
import dev.sortie.kernels.internal.cpu.sort.CpuRowSort;
import dev.sortie.kernels.internal.cpu.sort.Gather;
import dev.sortie.kernels.internal.cpu.sort.NetworkSort;
import dev.sortie.kernels.internal.cpu.sort.RadixSelect;
import dev.sortie.kernels.internal.cpu.sort.WordSort;
import dev.sortie.kernels.internal.cpu.sort.Words;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The library on the CPU. Sorts by one column, copies and strides take all cores, the rest one. */
public final class CpuPrimitives implements Primitives {
  private @Nullable Consumer<String> log;

  public CpuPrimitives() {}

  @Override
  public String description() {
    return "CPU";
  }

  /** The word before the aligned address holds the one to free. */
  @Override
  public long allocate(long bytes) {
    long allocation = Memory.allocate(bytes + 8 + ScratchAllocator.ALIGNMENT);
    long address = ScratchAllocator.aligned(allocation + 8);
    Words.put(address, -1, allocation);
    return address;
  }

  @Override
  public void free(long address) {
    Memory.free(Words.get(address, -1));
  }

  @Override
  public void upload(Object array, long byteOffset, long to, long bytes) {
    Cores.copyFromArray(array, byteOffset, to, bytes);
  }

  @Override
  public void download(long from, Object array, long byteOffset, long bytes) {
    Cores.copyToArray(from, array, byteOffset, bytes);
  }

  @Override
  public void copy(long from, long to, long bytes) {
    Memory.copy(from, to, bytes);
  }

  @Override
  public void useStream(long stream) {}

  @Override
  public void synchronize() {}

  @Override
  public void debug(@Nullable Consumer<String> log) {
    this.log = log;
  }

  @Override
  public long radixScratchBytes(int count, int keyWidth, int valueWidth, boolean mayOverwrite) {
    return 2 * ScratchAllocator.aligned(8L * count) + CpuSegmentedSort.bytesForParts(count);
  }

  @Override
  public boolean radixSort(
      SortInput in,
      int beginBit,
      int endBit,
      boolean mayOverwrite,
      SortOutput out,
      ScratchAllocator workspace) {
    int count = in.count();
    launch("radixSort", count);
    KeyArray keys = in.keys();
    if (in.valueWidth() == 0 && KeySort.suits(keys, count)) {
      KeySort.sort(keys, count, beginBit, endBit, out.keys(), workspace);
      return true;
    }
    if (endBit - beginBit < 8 * keys.width()) {
      keys = extractBits(keys, count, beginBit, endBit, out.keys());
    } else if (Cores.share(count)) {
      sortAsOneSegment(in, out, workspace);
      return true;
    }
    CpuPairSort pairs = CpuPairSort.of(List.of(keys), count, workspace);
    pairs.move(pairs.sortFirst(count), 0, count, in, out);
    return true;
  }

  private static void sortAsOneSegment(SortInput in, SortOutput out, ScratchAllocator workspace) {
    new CpuSegmentedSort(
            in, Spans.ofLength(in.count(), in.count()), CpuRadixSort::new, out, workspace)
        .sort();
  }

  private static KeyArray extractBits(KeyArray keys, int count, int beginBit, int endBit, long to) {
    long mask = Words.lowBits(endBit - beginBit);
    for (int i = 0; i < count; i++) {
      CpuElements.put(to, keys.width(), i, CpuElements.ordered(keys, i) >>> beginBit & mask);
    }
    return new KeyArray(to, Kind.UNSIGNED, keys.width(), false);
  }

  @Override
  public void argsort(
      List<KeyArray> columns, int count, long positions, ScratchAllocator workspace) {
    launch("argsort", count);
    if (columns.size() == 1 && Cores.share(count)) {
      sortAsOneSegment(
          new SortInput(columns.get(0), 0, Integer.BYTES, count),
          new SortOutput(0, positions),
          workspace);
      return;
    }
    CpuPairSort.of(columns, count, workspace).sortFirst(count).writeOrder(0, count, positions);
  }

  @Override
  public boolean isSorted(KeyArray keys, int count, ScratchAllocator workspace) {
    launch("isSorted", count);
    long previous = 0;
    for (int i = 0; i < count; i++) {
      long key = CpuElements.ordered(keys, i);
      if (Long.compareUnsigned(key, previous) < 0) {
        return false;
      }
      previous = key;
    }
    return true;
  }

  @Override
  public void sortSegments(
      SortInput in, Spans segments, Method method, SortOutput out, ScratchAllocator workspace) {
    launch("sortSegments", in.count());
    Supplier<WordSort> wordSorts =
        switch (method) {
          case BEST -> CpuRadixSort::new;
          case NETWORK -> NetworkSort::byNetworks;
          case BITONIC -> () -> NetworkSort.bitonic(segments.longest());
        };
    new CpuSegmentedSort(in, segments, wordSorts, out, workspace).sort();
  }

  @Override
  public void selectFirst(
      KeyArray keys, int count, int wanted, long positions, ScratchAllocator workspace) {
    launch("selectFirst", count);
    CpuPairSort.of(List.of(keys), count, workspace)
        .sortFirst(wanted)
        .writeOrder(0, wanted, positions);
  }

  @Override
  public int selectNth(KeyArray keys, int count, int rank, ScratchAllocator workspace) {
    launch("selectNth", count);
    long words = workspace.take(8L * count);
    for (int i = 0; i < count; i++) {
      Words.put(words, i, CpuElements.ordered(keys, i));
    }
    RadixSelect.Nth nth = RadixSelect.nth(words, count, 8 * keys.width(), rank);
    int position = -1;
    for (int ties = 0; ties <= nth.tiesBefore(); ) {
      ties += CpuElements.ordered(keys, ++position) == nth.word() ? 1 : 0;
    }
    return position;
  }

  @Override
  public void mergeTwo(
      SortInput left, SortInput right, SortOutput out, ScratchAllocator workspace) {
    int count = left.count() + right.count();
    KeyArray keys = left.keys();
    int valueWidth = left.valueWidth();
    long allKeys = workspace.take((long) keys.width() * count);
    long allValues = valueWidth == 0 ? 0 : workspace.take((long) valueWidth * count);
    long at = 0;
    for (SortInput run : List.of(left, right)) {
      copy(run.keys().address(), allKeys + keys.width() * at, (long) keys.width() * run.count());
      copy(run.values(), allValues + valueWidth * at, (long) valueWidth * run.count());
      at += run.count();
    }
    SortInput both = new SortInput(keys.at(allKeys), allValues, valueWidth, count);
    merge(both, new int[] {0, left.count(), count}, out, workspace);
  }

  @Override
  public void mergeRuns(SortInput in, Spans runs, SortOutput out, ScratchAllocator workspace) {
    int[] starts =
        IntStream.rangeClosed(0, runs.count()).map(i -> CpuSegmentedSort.start(runs, i)).toArray();
    merge(in, starts, out, workspace);
  }

  private void merge(SortInput in, int[] starts, SortOutput out, ScratchAllocator workspace) {
    launch("merge", in.count());
    CpuPairSort pairs = CpuPairSort.of(List.of(in.keys()), in.count(), workspace);
    CpuRowSort sort = pairs.rowSort(new CpuRadixSort());
    pairs.listRows(0, in.count());
    sort.merge(starts);
    pairs.move(sort, 0, in.count(), in, out);
  }

  @Override
  public void gather(
      long from, int rowBytes, long positions, int count, long to, ScratchAllocator workspace) {
    launch("gather", count);
    Gather.fixed(from, rowBytes, positions, count, to);
  }

  @Override
  public void copyStrided(
      long from, int width, int[] sizes, long[] strides, long to, ScratchAllocator workspace) {
    int count = IntStream.of(sizes).reduce(1, (a, b) -> a * b);
    launch("copyStrided", count);
    Cores.forRanges(
        count,
        (first, end) -> CpuElements.copyStrided(from, width, sizes, strides, first, end, to));
  }

  @Override
  public void widen(long positions, int count, int modulus, long to) {
    launch("widen", count);
    Cores.forRanges(
        count,
        (first, end) -> {
          for (int i = first; i < end; i++) {
            Words.put(to, i, Memory.getInt(positions + 4L * i) % modulus);
          }
        });
  }

  @Override
  public double[] finiteRange(KeyArray keys, int count, ScratchAllocator workspace) {
    launch("finiteRange", count);
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < count; i++) {
      double key = CpuElements.toDouble(keys, i);
      if (Double.isFinite(key)) {
        min = Math.min(min, key);
        max = Math.max(max, key);
      }
    }
    return new double[] {min, max};
  }

  @Override
  public void assignBins(KeyArray keys, int count, BinAxis axis, boolean refine, long ids) {
    launch("assignBins", count);
    for (int i = 0; i < count; i++) {
      int coarse = refine ? Memory.getInt(ids + 4L * i) * axis.bins() : 0;
      Memory.putInt(ids + 4L * i, coarse + axis.bin(CpuElements.toDouble(keys, i)));
    }
  }

  @Override
  public void measureBins(long sortedIds, int count, int bins, long counts, long offsets) {
    launch("measureBins", count);
    int end = 0;
    for (int bin = 0; bin < bins; bin++) {
      int start = end;
      while (end < count && Memory.getInt(sortedIds + 4L * end) == bin) {
        end++;
      }
      Memory.putInt(offsets + 4L * bin, start);
      Memory.putInt(counts + 4L * bin, end - start);
    }
    Memory.putInt(offsets + 4L * bins, count);
  }

  @Override
  public void close() {}

  private void launch(String name, int count) {
    if (log != null) {
      log.accept(name + ": " + count + " elements");
    }
  }
}
