package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** Launches the rounds of merge.cuh. */
public final class Merge {
  private static final int SPLIT_BYTES = 8;

  /**
   * Lanes that share a search wait less often but read more, which pays while they are this few.
   */
  private static final int SEARCHING_LANES = 24 << 10;

  private static final int MOST_LANES = 8;

  private Merge() {}

  /**
   * Merges neighbouring runs in pairs until one is left. The rows move to {@code first}, to {@code
   * second} and back.
   *
   * @param starts on the device: of each run, and then the end of the last
   * @return where the rows end
   */
  public static DevicePairs runs(
      DeviceWork work,
      SortRequest job,
      long starts,
      int runs,
      DevicePairs first,
      DevicePairs second) {
    DevicePairs in = job.input();
    for (int round = 0; round < rounds(runs); round++) {
      DevicePairs out = round % 2 == 0 ? first : second;
      KernelStruct pairs = KernelStruct.of(starts, runs, 1L << round, 0, job.rows());
      launch(work, job, in, in, pairs, DeviceWork.divideUp(runs, 2L << round), out);
      in = out;
    }

    return in;
  }

  public static void two(DeviceWork work, SortRequest left, SortRequest right, DevicePairs out) {
    int middle = left.rows();
    int rows = middle + right.rows();
    SortRequest both =
        new SortRequest(left.keys(), left.values(), left.valueWidth(), rows, 0, left.endBit());
    // The kernel numbers the right run's rows on from the left run's.
    DevicePairs shifted =
        new DevicePairs(
            right.keys().address() - (long) middle * right.keys().width(),
            right.values() - (long) middle * right.valueWidth());
    launch(work, both, left.input(), shifted, KernelStruct.of(0, 2, 1, middle, rows), 1, out);
  }

  public static int rounds(int runs) {
    return DeviceWork.bitsOf(Math.max(0, runs - 1));
  }

  private static void launch(
      DeviceWork work,
      SortRequest job,
      DevicePairs left,
      DevicePairs right,
      KernelStruct pairs,
      int pairCount,
      DevicePairs out) {
    Kernel kernel = Kernel.merge(job.keys().width(), job.valueWidth());
    int tiles = job.rows() / work.tile(kernel) + pairCount;
    long splits = work.take((long) SPLIT_BYTES * tiles);
    KernelStruct input =
        job.keys().at(left.keys()).slots().add(right.keys()).add(pairs).add(tiles, splits);
    int lanes = Math.max(1, Math.min(MOST_LANES, Integer.highestOneBit(SEARCHING_LANES / tiles)));
    work.launchOver(
        Kernel.SPLIT_RUNS, (long) tiles * lanes, new KernelStruct().add(input).add(lanes));
    work.launch(
        kernel,
        tiles,
        input.add(
            left.values(), right.values(), out.keys(), job.valueWidth() == 0 ? 0 : out.values()));
    work.release(splits);
  }
}
