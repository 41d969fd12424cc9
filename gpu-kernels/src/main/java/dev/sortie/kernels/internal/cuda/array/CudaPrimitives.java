package dev.sortie.kernels.internal.cuda.array;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.array.BinAxis;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.Primitives;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.array.SortInput;
import dev.sortie.kernels.internal.array.SortOutput;
import dev.sortie.kernels.internal.array.Spans;
import dev.sortie.kernels.internal.cuda.driver.CudaContext;
import dev.sortie.kernels.internal.cuda.driver.CudaDriver;
import dev.sortie.kernels.internal.cuda.driver.CudaStream;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.cuda.sort.ArraySort;
import dev.sortie.kernels.internal.cuda.sort.CudaRowSort;
import dev.sortie.kernels.internal.cuda.sort.CudaSegmentedSort;
import dev.sortie.kernels.internal.cuda.sort.DeviceKeys;
import dev.sortie.kernels.internal.cuda.sort.DevicePairs;
import dev.sortie.kernels.internal.cuda.sort.Merge;
import dev.sortie.kernels.internal.cuda.sort.RowKeys;
import dev.sortie.kernels.internal.cuda.sort.Selection;
import dev.sortie.kernels.internal.cuda.sort.Shortlist;
import dev.sortie.kernels.internal.cuda.sort.SizeClasses;
import dev.sortie.kernels.internal.cuda.sort.SortRequest;
import dev.sortie.kernels.internal.cuda.sort.TieBreaker;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The public library's operations on one GPU, by the kernels that sort tables. */
public final class CudaPrimitives implements Primitives {
  private static final ScratchAllocator NO_WORKSPACE =
      bytes -> {
        throw new IllegalStateException("This operation has no workspace");
      };

  private final CudaContext device;
  private final CudaStream stream;
  private final int inspectedRows;

  public CudaPrimitives(int ordinal, int inspectedRows) {
    this.device = new CudaContext(ordinal);
    this.inspectedRows = inspectedRows;
    try {
      this.stream = CudaStream.forArrays(device);
    } catch (RuntimeException e) {
      device.close();
      throw e;
    }
  }

  public static Primitives open(int ordinal) {
    return new CudaPrimitives(ordinal, DeviceWork.INSPECTED_ROWS);
  }

  private CudaStream stream() {
    device.enter();
    return stream;
  }

  private DeviceWork work(ScratchAllocator workspace) {
    return new DeviceWork(stream(), inspectedRows, workspace::take);
  }

  private static DeviceKeys keysOf(KeyArray keys) {
    return DeviceKeys.of(keys.address(), keys.width(), keys.kind(), keys.descending());
  }

  private static SortRequest jobOf(SortInput in) {
    DeviceKeys keys = keysOf(in.keys());
    return new SortRequest(keys, in.values(), in.valueWidth(), in.count(), 0, keys.bits());
  }

  private static SortRequest jobOf(KeyArray keys, int count) {
    return jobOf(new SortInput(keys, 0, 0, count));
  }

  private static DevicePairs pairsOf(SortOutput out) {
    return new DevicePairs(out.keys(), out.values());
  }

  @Override
  public String description() {
    return device.description();
  }

  @Override
  public long allocate(long bytes) {
    device.enter();
    CudaDriver.Allocation allocation = new CudaDriver.Allocation();
    CudaDriver.check(
        cuMemAlloc(allocation, bytes), "Allocating " + bytes + " bytes of device memory");
    return allocation.address();
  }

  @Override
  public void free(long address) {
    device.enterToRelease();
    stream.drain();
    CudaDriver.checkRelease(cuMemFree(CudaDriver.onDevice(address)), "Freeing device memory");
  }

  @Override
  public void upload(Object array, long byteOffset, long to, long bytes) {
    stream().put(array, byteOffset, to, bytes);
  }

  @Override
  public void download(long from, Object array, long byteOffset, long bytes) {
    stream().get(from, array, byteOffset, bytes);
  }

  @Override
  public void copy(long from, long to, long bytes) {
    stream().copy(from, to, bytes);
  }

  @Override
  public void useStream(long handle) {
    stream().redirect(handle);
  }

  @Override
  public void synchronize() {
    stream().await();
  }

  @Override
  public void debug(@Nullable Consumer<String> log) {
    stream.logLaunches(log);
  }

  @Override
  public long radixScratchBytes(int count, int keyWidth, int valueWidth, boolean mayOverwrite) {
    long spare =
        ScratchAllocator.aligned((long) keyWidth * count)
            + ScratchAllocator.aligned((long) valueWidth * count);
    return ArraySort.mostBytes(count) + (mayOverwrite ? 0 : spare);
  }

  @Override
  public boolean radixSort(
      SortInput in,
      int beginBit,
      int endBit,
      boolean mayOverwrite,
      SortOutput out,
      ScratchAllocator workspace) {
    DeviceWork work =
        work(workspace)
            .reusing(
                radixScratchBytes(in.count(), in.keys().width(), in.valueWidth(), mayOverwrite));
    SortRequest job =
        new SortRequest(
            keysOf(in.keys()), in.values(), in.valueWidth(), in.count(), beginBit, endBit);
    DevicePairs to = pairsOf(out);
    if (mayOverwrite) {
      return ArraySort.sortOverwriting(work, job, to).equals(to);
    }
    ArraySort.sort(work, job, to);
    return true;
  }

  @Override
  public void argsort(
      List<KeyArray> columns, int count, long positions, ScratchAllocator workspace) {
    DeviceWork work = work(workspace);
    if (columns.size() == 1) {
      DeviceKeys keys = keysOf(columns.get(0));
      ArraySort.argsort(work, keys, keys.bits(), count, false, positions);
      return;
    }
    List<Column> table = new ArrayList<>();
    List<KeyColumn> keys = new ArrayList<>();
    for (KeyArray column : columns) {
      keys.add(column.asColumn(table.size()));
      table.add(new Column(column.width(), 0, 0, column.address()));
    }
    RowKeys rowKeys = new RowKeys(work, table, keys, count, false);
    // The workspace reuses nothing, and ties may take any number of rounds.
    DeviceWork sorting = rowKeys.isComplete() ? work : work.reusing(TieBreaker.mostBytes(count));
    new CudaRowSort(sorting, rowKeys, count).all(positions);
  }

  @Override
  public boolean isSorted(KeyArray keys, int count, ScratchAllocator workspace) {
    return ArraySort.isSorted(work(workspace), jobOf(keys, count));
  }

  @Override
  public void sortSegments(
      SortInput in, Spans segments, Method method, SortOutput out, ScratchAllocator workspace) {
    DeviceWork work = work(workspace);
    if (method == Method.NETWORK) {
      CudaSegmentedSort.sortByNetwork(work, jobOf(in), segments.longest(), pairsOf(out));
    } else {
      CudaSegmentedSort.sort(
          work, jobOf(in), SizeClasses.of(work, segments, in.count()), pairsOf(out));
    }
  }

  @Override
  public void selectFirst(
      KeyArray keys, int count, int wanted, long positions, ScratchAllocator workspace) {
    DeviceWork work = work(workspace);
    if (Shortlist.first(work, jobOf(keys, count), wanted, positions)) {
      return;
    }
    DeviceKeys ordered = keysOf(keys);
    Selection selection = new Selection(work, ordered, ordered.bits(), count, wanted - 1);
    int inside = selection.isOneKey() ? wanted - selection.below() : selection.inside();
    int candidates = selection.below() + inside;
    long list = work.take((long) Integer.BYTES * candidates);
    selection.listUpTo(inside, list);
    sortList(work, ordered, list, candidates);
    work.stream().copy(list, positions, (long) Integer.BYTES * wanted);
  }

  @Override
  public int selectNth(KeyArray keys, int count, int rank, ScratchAllocator workspace) {
    DeviceWork work = work(workspace);
    DeviceKeys ordered = keysOf(keys);
    Selection selection = new Selection(work, ordered, ordered.bits(), count, rank);
    int skipped = selection.isOneKey() ? rank - selection.below() : 0;
    int candidates = selection.isOneKey() ? 1 : selection.inside();
    long list = work.take((long) Integer.BYTES * candidates);
    selection.listInside(skipped, candidates, list);
    sortList(work, ordered, list, candidates);
    return work.getInts(list + (long) Integer.BYTES * (rank - selection.below() - skipped), 1)[0];
  }

  private static void sortList(DeviceWork work, DeviceKeys keys, long list, int count) {
    long listed = work.take((long) keys.width() * count);
    CudaElements.gather(work, keys.address(), keys.width(), list, count, listed);
    SortRequest job = new SortRequest(keys.at(listed), list, Integer.BYTES, count, 0, keys.bits());
    ArraySort.sort(work, job, job.input());
  }

  @Override
  public void mergeTwo(
      SortInput left, SortInput right, SortOutput out, ScratchAllocator workspace) {
    Merge.two(work(workspace), jobOf(left), jobOf(right), pairsOf(out));
  }

  @Override
  public void mergeRuns(SortInput in, Spans runs, SortOutput out, ScratchAllocator workspace) {
    DeviceWork work = work(workspace);
    SortRequest job = jobOf(in);
    int rounds = Merge.rounds(runs.count());
    DevicePairs last = pairsOf(out);
    DevicePairs spare = rounds == 1 ? last : job.takeSpare(work);
    boolean odd = rounds % 2 == 1;
    Merge.runs(work, job, runs.offsets(), runs.count(), odd ? last : spare, odd ? spare : last);
  }

  @Override
  public void gather(
      long from, int rowBytes, long positions, int count, long to, ScratchAllocator workspace) {
    CudaElements.gather(work(workspace), from, rowBytes, positions, count, to);
  }

  @Override
  public void copyStrided(
      long from, int width, int[] sizes, long[] strides, long to, ScratchAllocator workspace) {
    CudaElements.copyStrided(work(workspace), from, width, sizes, strides, to);
  }

  @Override
  public void widen(long positions, int count, int modulus, long to) {
    work(NO_WORKSPACE)
        .launchOver(Kernel.WIDEN, count, KernelStruct.of(positions, count, modulus, to));
  }

  @Override
  public double[] finiteRange(KeyArray keys, int count, ScratchAllocator workspace) {
    return CudaElements.finiteRange(work(workspace), keysOf(keys), count);
  }

  @Override
  public void assignBins(KeyArray keys, int count, BinAxis axis, boolean refine, long ids) {
    KernelStruct arguments = keysOf(keys).slots().add(count, axis.bins());
    for (double number : new double[] {axis.min(), axis.max(), axis.scale()}) {
      arguments.add(Double.doubleToRawLongBits(number));
    }
    work(NO_WORKSPACE).launchOver(Kernel.ASSIGN_BINS, count, arguments.add(refine ? 1 : 0, ids));
  }

  @Override
  public void measureBins(long sortedIds, int count, int bins, long counts, long offsets) {
    DeviceWork work = work(NO_WORKSPACE);
    work.stream().zero(offsets, Integer.BYTES);
    work.launchOver(
        Kernel.FIND_ENDS,
        bins,
        KernelStruct.of(sortedIds, 0, count, bins, offsets + Integer.BYTES, counts));
  }

  @Override
  public void close() {
    device.enterToRelease();
    stream.drain();
    stream.close();
    device.close();
  }
}
