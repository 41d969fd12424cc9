package dev.sortie.kernels.internal.cuda;

import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemFree;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.KeyColumn;
import dev.sortie.kernels.internal.library.BinAxis;
import dev.sortie.kernels.internal.library.Input;
import dev.sortie.kernels.internal.library.Keys;
import dev.sortie.kernels.internal.library.Output;
import dev.sortie.kernels.internal.library.Primitives;
import dev.sortie.kernels.internal.library.Spans;
import dev.sortie.kernels.internal.library.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The public library's operations on one card, by the kernels that sort tables. */
public final class CudaPrimitives implements Primitives {
  private static final Workspace NO_WORKSPACE =
      bytes -> {
        throw new IllegalStateException("This operation has no workspace");
      };

  private final Device device;
  private final Stream stream;
  private final int inspectedRows;

  CudaPrimitives(int ordinal, int inspectedRows) {
    this.device = new Device(ordinal);
    this.inspectedRows = inspectedRows;
    try {
      this.stream = Stream.forArrays(device);
    } catch (RuntimeException e) {
      device.close();
      throw e;
    }
  }

  public static Primitives open(int ordinal) {
    return new CudaPrimitives(ordinal, DeviceWork.INSPECTED_ROWS);
  }

  private Stream stream() {
    device.enter();
    return stream;
  }

  private DeviceWork work(Workspace workspace) {
    return new DeviceWork(stream(), inspectedRows, workspace::take);
  }

  private static DeviceKeys keysOf(Keys keys) {
    return DeviceKeys.of(keys.address(), keys.width(), keys.kind(), keys.descending());
  }

  private static SortJob jobOf(Input in) {
    DeviceKeys keys = keysOf(in.keys());
    return new SortJob(keys, in.values(), in.valueWidth(), in.count(), 0, keys.bits());
  }

  private static Pairs pairsOf(Output out) {
    return new Pairs(out.keys(), out.values());
  }

  @Override
  public String description() {
    return device.description();
  }

  @Override
  public long allocate(long bytes) {
    device.enter();
    Driver.Allocation allocation = new Driver.Allocation();
    Driver.check(cuMemAlloc(allocation, bytes), "Allocating " + bytes + " bytes of device memory");
    return allocation.address();
  }

  @Override
  public void free(long address) {
    device.enterToRelease();
    stream.drain();
    Driver.checkRelease(cuMemFree(Driver.onDevice(address)), "Freeing device memory");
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
        Workspace.aligned((long) keyWidth * count) + Workspace.aligned((long) valueWidth * count);
    return RadixSort.scratchBytes(work(NO_WORKSPACE), count, keyWidth, valueWidth)
        + (mayOverwrite ? 0 : spare);
  }

  @Override
  public boolean radixSort(
      Input in, int beginBit, int endBit, boolean mayOverwrite, Output out, Workspace workspace) {
    DeviceWork work = work(workspace);
    SortJob job =
        new SortJob(keysOf(in.keys()), in.values(), in.valueWidth(), in.count(), beginBit, endBit);
    Pairs to = pairsOf(out);
    if (mayOverwrite && !SizeClasses.isShort(work, job.rows())) {
      return RadixSort.of(work, job).alternate(job.input(), to, job.input()).equals(to);
    }
    SegmentedSort.sortWhole(work, job, to);
    return true;
  }

  @Override
  public void argsort(List<Keys> columns, int count, long positions, Workspace workspace) {
    DeviceWork work = work(workspace);
    if (columns.size() == 1) {
      DeviceKeys keys = keysOf(columns.get(0));
      Argsort.run(work, keys, keys.bits(), count, positions);
      return;
    }
    List<Column> table = new ArrayList<>();
    List<KeyColumn> keys = new ArrayList<>();
    for (Keys column : columns) {
      keys.add(new KeyColumn(table.size(), column.kind(), column.descending(), true));
      table.add(new Column(column.width(), 0, 0, column.address()));
    }
    RowKeys rowKeys = new RowKeys(work, table, keys, count, false);
    // The workspace reuses nothing, and ties may take any number of rounds.
    DeviceWork sorting = rowKeys.isComplete() ? work : work.reusing(Ties.mostBytes(count));
    new RowSort(sorting, rowKeys, count).all(positions);
  }

  @Override
  public boolean isSorted(Keys keys, int count, Workspace workspace) {
    DeviceWork work = work(workspace);
    long found = work.takeZeroed(Integer.BYTES);
    Argsort.findDescent(work, keysOf(keys), count, found);
    return work.getInts(found, 1)[0] == 0;
  }

  @Override
  public void sortSegments(
      Input in, Spans segments, Method method, Output out, Workspace workspace) {
    DeviceWork work = work(workspace);
    if (method == Method.NETWORK) {
      SegmentedSort.sortByNetwork(work, jobOf(in), segments.longest(), pairsOf(out));
    } else {
      SegmentedSort.sort(work, jobOf(in), SizeClasses.of(work, segments, in.count()), pairsOf(out));
    }
  }

  @Override
  public void selectFirst(Keys keys, int count, int wanted, long positions, Workspace workspace) {
    DeviceWork work = work(workspace);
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
  public int selectNth(Keys keys, int count, int rank, Workspace workspace) {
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
    Elements.gather(work, keys.address(), keys.width(), list, count, listed);
    SortJob job = new SortJob(keys.at(listed), list, Integer.BYTES, count, 0, keys.bits());
    SegmentedSort.sortWhole(work, job, job.input());
  }

  @Override
  public void mergeTwo(Input left, Input right, Output out, Workspace workspace) {
    Merge.two(work(workspace), jobOf(left), jobOf(right), pairsOf(out));
  }

  @Override
  public void mergeRuns(Input in, Spans runs, Output out, Workspace workspace) {
    DeviceWork work = work(workspace);
    SortJob job = jobOf(in);
    int rounds = Merge.rounds(runs.count());
    Pairs last = pairsOf(out);
    Pairs spare = rounds == 1 ? last : job.takeSpare(work);
    boolean odd = rounds % 2 == 1;
    Merge.runs(work, job, runs.offsets(), runs.count(), odd ? last : spare, odd ? spare : last);
  }

  @Override
  public void gather(
      long from, int rowBytes, long positions, int count, long to, Workspace workspace) {
    Elements.gather(work(workspace), from, rowBytes, positions, count, to);
  }

  @Override
  public void copyStrided(
      long from, int width, int[] sizes, long[] strides, long to, Workspace workspace) {
    Elements.copyStrided(work(workspace), from, width, sizes, strides, to);
  }

  @Override
  public void widen(long positions, int count, int modulus, long to) {
    work(NO_WORKSPACE).launchOver(Kernel.WIDEN, count, Slots.of(positions, count, modulus, to));
  }

  @Override
  public double[] finiteRange(Keys keys, int count, Workspace workspace) {
    return Elements.finiteRange(work(workspace), keysOf(keys), count);
  }

  @Override
  public void assignBins(Keys keys, int count, BinAxis axis, boolean refine, long ids) {
    Slots arguments = keysOf(keys).slots().add(count, axis.bins());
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
        Slots.of(sortedIds, 0, count, bins, offsets + Integer.BYTES, counts));
  }

  @Override
  public void close() {
    device.enterToRelease();
    stream.drain();
    stream.close();
    device.close();
  }
}
