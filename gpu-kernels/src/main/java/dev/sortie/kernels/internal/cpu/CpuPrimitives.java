package dev.sortie.kernels.internal.cpu;

import dev.sortie.kernels.internal.KeyColumn.Kind;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.library.BinAxis;
import dev.sortie.kernels.internal.library.Input;
import dev.sortie.kernels.internal.library.Keys;
import dev.sortie.kernels.internal.library.Output;
import dev.sortie.kernels.internal.library.Primitives;
import dev.sortie.kernels.internal.library.Spans;
import dev.sortie.kernels.internal.library.Workspace;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The library on the CPU. Segments and strides are worked on all cores, and the rest on one. */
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
    long allocation = Memory.allocate(bytes + 8 + Workspace.ALIGNMENT);
    long address = Workspace.aligned(allocation + 8);
    Words.put(address, -1, allocation);
    return address;
  }

  @Override
  public void free(long address) {
    Memory.free(Words.get(address, -1));
  }

  @Override
  public void upload(Object array, long byteOffset, long to, long bytes) {
    Memory.copyFromArray(array, byteOffset, to, bytes);
  }

  @Override
  public void download(long from, Object array, long byteOffset, long bytes) {
    Memory.copyToArray(from, array, byteOffset, bytes);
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
    return 2 * Workspace.aligned(8L * count);
  }

  @Override
  public boolean radixSort(
      Input in, int beginBit, int endBit, boolean mayOverwrite, Output out, Workspace workspace) {
    int count = in.count();
    launch("radixSort", count);
    Keys keys = in.keys();
    if (in.valueWidth() == 0 && KeySort.suits(keys, count)) {
      KeySort.sort(keys, count, beginBit, endBit, out.keys(), workspace);
      return true;
    }
    if (endBit - beginBit < 8 * keys.width()) {
      keys = extractBits(keys, count, beginBit, endBit, out.keys());
    }
    PairSort pairs = PairSort.of(List.of(keys), count, workspace);
    pairs.move(pairs.sortFirst(count), 0, count, in, out);
    return true;
  }

  private static Keys extractBits(Keys keys, int count, int beginBit, int endBit, long to) {
    long mask = Words.lowBits(endBit - beginBit);
    for (int i = 0; i < count; i++) {
      Elements.put(to, keys.width(), i, Elements.ordered(keys, i) >>> beginBit & mask);
    }
    return new Keys(to, Kind.UNSIGNED, keys.width(), false);
  }

  @Override
  public void argsort(List<Keys> columns, int count, long positions, Workspace workspace) {
    launch("argsort", count);
    PairSort.of(columns, count, workspace).sortFirst(count).writeOrder(0, count, positions);
  }

  @Override
  public boolean isSorted(Keys keys, int count, Workspace workspace) {
    launch("isSorted", count);
    long previous = 0;
    for (int i = 0; i < count; i++) {
      long key = Elements.ordered(keys, i);
      if (Long.compareUnsigned(key, previous) < 0) {
        return false;
      }
      previous = key;
    }
    return true;
  }

  @Override
  public void sortSegments(
      Input in, Spans segments, Method method, Output out, Workspace workspace) {
    launch("sortSegments", in.count());
    Supplier<WordSort> wordSorts =
        switch (method) {
          case BEST -> RadixSort::new;
          case NETWORK -> ExchangeSort::byNetworks;
          case BITONIC -> () -> ExchangeSort.bitonic(segments.longest());
        };
    new SegmentSort(in, segments, wordSorts, out, workspace).sort();
  }

  @Override
  public void selectFirst(Keys keys, int count, int wanted, long positions, Workspace workspace) {
    launch("selectFirst", count);
    PairSort.of(List.of(keys), count, workspace).sortFirst(wanted).writeOrder(0, wanted, positions);
  }

  @Override
  public int selectNth(Keys keys, int count, int rank, Workspace workspace) {
    launch("selectNth", count);
    long words = workspace.take(8L * count);
    for (int i = 0; i < count; i++) {
      Words.put(words, i, Elements.ordered(keys, i));
    }
    RadixSelect.Nth nth = RadixSelect.nth(words, count, 8 * keys.width(), rank);
    int position = -1;
    for (int ties = 0; ties <= nth.tiesBefore(); ) {
      ties += Elements.ordered(keys, ++position) == nth.word() ? 1 : 0;
    }
    return position;
  }

  @Override
  public void mergeTwo(Input left, Input right, Output out, Workspace workspace) {
    int count = left.count() + right.count();
    Keys keys = left.keys();
    int valueWidth = left.valueWidth();
    long allKeys = workspace.take((long) keys.width() * count);
    long allValues = valueWidth == 0 ? 0 : workspace.take((long) valueWidth * count);
    long at = 0;
    for (Input run : List.of(left, right)) {
      copy(run.keys().address(), allKeys + keys.width() * at, (long) keys.width() * run.count());
      copy(run.values(), allValues + valueWidth * at, (long) valueWidth * run.count());
      at += run.count();
    }
    Input both = new Input(keys.at(allKeys), allValues, valueWidth, count);
    merge(both, new int[] {0, left.count(), count}, out, workspace);
  }

  @Override
  public void mergeRuns(Input in, Spans runs, Output out, Workspace workspace) {
    int[] starts =
        IntStream.rangeClosed(0, runs.count()).map(i -> SegmentSort.start(runs, i)).toArray();
    merge(in, starts, out, workspace);
  }

  private void merge(Input in, int[] starts, Output out, Workspace workspace) {
    launch("merge", in.count());
    PairSort pairs = PairSort.of(List.of(in.keys()), in.count(), workspace);
    RowSort sort = pairs.rowSort(new RadixSort());
    pairs.listRows(0, in.count());
    sort.merge(starts);
    pairs.move(sort, 0, in.count(), in, out);
  }

  @Override
  public void gather(
      long from, int rowBytes, long positions, int count, long to, Workspace workspace) {
    launch("gather", count);
    Gather.fixed(from, rowBytes, positions, count, to);
  }

  @Override
  public void copyStrided(
      long from, int width, int[] sizes, long[] strides, long to, Workspace workspace) {
    int count = IntStream.of(sizes).reduce(1, (a, b) -> a * b);
    launch("copyStrided", count);
    Cores.forRanges(
        count, (first, end) -> Elements.copyStrided(from, width, sizes, strides, first, end, to));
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
  public double[] finiteRange(Keys keys, int count, Workspace workspace) {
    launch("finiteRange", count);
    double min = Double.POSITIVE_INFINITY;
    double max = Double.NEGATIVE_INFINITY;
    for (int i = 0; i < count; i++) {
      double key = Elements.toDouble(keys, i);
      if (Double.isFinite(key)) {
        min = Math.min(min, key);
        max = Math.max(max, key);
      }
    }
    return new double[] {min, max};
  }

  @Override
  public void assignBins(Keys keys, int count, BinAxis axis, boolean refine, long ids) {
    launch("assignBins", count);
    for (int i = 0; i < count; i++) {
      int coarse = refine ? Memory.getInt(ids + 4L * i) * axis.bins() : 0;
      Memory.putInt(ids + 4L * i, coarse + axis.bin(Elements.toDouble(keys, i)));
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
