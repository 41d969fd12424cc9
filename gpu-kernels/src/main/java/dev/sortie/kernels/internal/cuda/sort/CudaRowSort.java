package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import java.util.stream.IntStream;

/** Orders the rows of a table on the device. Each method lists row numbers at {@code out}. */
public final class CudaRowSort {
  private final DeviceWork work;
  private final RowKeys keys;
  private final int rows;

  public CudaRowSort(DeviceWork work, RowKeys keys, int rows) {
    this.work = work;
    this.keys = keys;
    this.rows = rows;
  }

  public void all(long out) {
    if (keys.isComplete()) {
      ArraySort.argsort(work, keys.encode(0, rows), keys.bits(), rows, true, out);
    } else {
      sort(0, rows, out);
    }
  }

  /** Lists at least the first {@code count} rows, and needs room for all. */
  public void first(int count, long out) {
    long mark = work.mark();
    DeviceKeys words = keys.encode(0, rows);
    if (keys.isComplete()
        && Shortlist.first(
            work, SortRequest.ofPositions(words, rows, 0, keys.bits()), count, out)) {
      work.release(mark);
      return;
    }
    Selection selection = new Selection(work, words, keys.bits(), rows, count - 1);
    int inside =
        keys.isComplete() && selection.isOneKey() ? count - selection.below() : selection.inside();
    selection.listUpTo(inside, out);
    work.release(mark);
    sort(out, selection.below() + inside, out);
  }

  /** Merges runs that follow one another. */
  public void merged(int[] runEnds, long out) {
    int[] starts = IntStream.concat(IntStream.of(0), IntStream.of(runEnds)).distinct().toArray();
    int runs = starts.length - 1;
    if (starts[runs] != rows) {
      throw new IllegalArgumentException(
          "The runs hold " + starts[runs] + " rows, but the table has " + rows);
    }
    work.countUp(out, rows);
    SortRequest job =
        new SortRequest(keys.encode(0, rows), out, Integer.BYTES, rows, 0, keys.bits());
    long mark = work.mark();
    long listed = work.put(starts);
    DevicePairs merged = Merge.runs(work, job, listed, runs, job.takeSpare(work), job.input());
    job.copy(work, merged, job.input());
    work.release(mark);
    refine(job.input(), rows);
  }

  /** Sorts a list of rows, or if that is 0 the first {@code count}. */
  private void sort(long list, int count, long out) {
    DeviceKeys words = keys.encode(list, count);
    DevicePairs sorted = new DevicePairs(words.address(), out);
    ArraySort.sort(
        work, new SortRequest(words, list, Integer.BYTES, count, 0, keys.bits()), sorted);
    refine(sorted, count);
  }

  private void refine(DevicePairs sorted, int count) {
    if (!keys.isComplete()) {
      TieBreaker.refine(work, keys, sorted, count);
    }
  }
}
