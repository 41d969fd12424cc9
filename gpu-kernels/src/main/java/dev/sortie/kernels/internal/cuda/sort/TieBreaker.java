package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** Orders the rows whose words tie, in the rounds that ties.cuh describes. */
public final class TieBreaker {
  private TieBreaker() {}

  /**
   * The most that {@link #refine} holds at once, which is more than the sort before it does. A row
   * has 12 bytes through all rounds. In a round it has 4 as a spare value, and up to 8 for the two
   * lists of runs or, in a long run, for the radix sort's tables.
   */
  public static long mostBytes(int count) {
    return 24L * count + (64 << 10);
  }

  /**
   * Lists the runs of equal words.
   *
   * @param rounds the members of FindTies::Args from {@code old_starts} on
   */
  private static SizeClasses find(DeviceWork work, long words, int count, long[] rounds) {
    long census = work.takeZeroed((long) Integer.BYTES * SizeClasses.CENSUS_WORDS);
    long cursor = census + Integer.BYTES * (SizeClasses.CENSUS_WORDS - 1L);
    long runs = work.take((long) DeviceSegments.RANGE_BYTES * (count / 2));
    work.launchOver(
        Kernel.FIND_TIES, count, KernelStruct.of(words, count, runs, census, cursor).add(rounds));
    int[] found = work.getInts(census, SizeClasses.CENSUS_WORDS);
    int runCount = found[SizeClasses.CENSUS_WORDS - 1];
    work.release(runs + (long) DeviceSegments.RANGE_BYTES * runCount);
    return SizeClasses.group(work, DeviceSegments.listed(runs, runCount), found);
  }

  /**
   * Finishes a sort.
   *
   * @param sorted words of 8 bytes, which are overwritten, and their rows
   */
  static void refine(DeviceWork work, RowKeys keys, DevicePairs sorted, int count) {
    long start = work.mark();
    long keyBytes = keys.keyBytes();
    int rankBits = DeviceWork.bitsOf(2 * keyBytes);
    long pivotCode = keyBytes << (Long.SIZE - rankBits);
    long keptStarts = work.take((long) Integer.BYTES * count);
    // A round's starts and pivots are used up before its sort needs the spare keys.
    long spareKeys = work.take((long) Long.BYTES * count);
    long starts = spareKeys;
    long pivots = spareKeys + (long) Integer.BYTES * count;
    SortRequest byCode =
        new SortRequest(
            DeviceKeys.words(sorted.keys(), Long.BYTES),
            sorted.values(),
            Integer.BYTES,
            count,
            0,
            Long.SIZE);
    long mark = work.mark();
    for (long oldStarts = 0; ; oldStarts = keptStarts) {
      long[] rounds = {oldStarts, pivotCode, starts, sorted.values(), pivots};
      SizeClasses runs = find(work, sorted.keys(), count, rounds);
      if (runs.classes().stream().allMatch(ofSize -> ofSize.count() == 0)) {
        break;
      }
      work.launchOver(
          keys.hasLongBinaries() ? Kernel.CODE_TIES_LONG : Kernel.CODE_TIES,
          count,
          keys.fields()
              .add(keyBytes, rankBits, sorted.values(), count)
              .add(starts, pivots, keptStarts, sorted.keys()));
      CudaSegmentedSort.sortShort(work, byCode, runs, sorted);
      if (runs.longRows() > 0) {
        DevicePairs spare = new DevicePairs(spareKeys, work.take((long) Integer.BYTES * count));
        CudaRadixSort.sortSegments(work, byCode, runs.longOnes(), runs.longRows(), sorted, spare);
      }
      work.release(mark);
    }
    work.release(start);
  }
}
