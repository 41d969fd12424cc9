package dev.sortie.kernels.internal.cuda;

/** Launches the rounds of merge.cuh. */
final class Merge {
  private static final int SPLIT_BYTES = 8;

  private Merge() {}

  /**
   * Merges neighbouring runs in pairs until one is left. The rows move to {@code first}, to {@code
   * second} and back.
   *
   * @param starts on the device: of each run, and then the end of the last
   * @return where the rows end
   */
  static Pairs runs(
      DeviceWork work, SortJob job, long starts, int runs, Pairs first, Pairs second) {
    Pairs in = job.input();
    for (int round = 0; round < rounds(runs); round++) {
      Pairs out = round % 2 == 0 ? first : second;
      Slots pairs = Slots.of(starts, runs, 1L << round, 0, job.rows());
      launch(work, job, in, in, pairs, DeviceWork.divideUp(runs, 2L << round), out);
      in = out;
    }

    return in;
  }

  static void two(DeviceWork work, SortJob left, SortJob right, Pairs out) {
    int middle = left.rows();
    int rows = middle + right.rows();
    SortJob both =
        new SortJob(left.keys(), left.values(), left.valueWidth(), rows, 0, left.endBit());
    // The kernel numbers the right run's rows on from the left run's.
    Pairs shifted =
        new Pairs(
            right.keys().address() - (long) middle * right.keys().width(),
            right.values() - (long) middle * right.valueWidth());
    launch(work, both, left.input(), shifted, Slots.of(0, 2, 1, middle, rows), 1, out);
  }

  static int rounds(int runs) {
    return DeviceWork.bitsOf(Math.max(0, runs - 1));
  }

  private static void launch(
      DeviceWork work,
      SortJob job,
      Pairs left,
      Pairs right,
      Slots pairs,
      int pairCount,
      Pairs out) {
    Kernel kernel = Kernel.merge(job.keys().width(), job.valueWidth());
    int tiles = job.rows() / work.tile(kernel) + pairCount;
    long splits = work.take((long) SPLIT_BYTES * tiles);
    Slots input =
        job.keys().at(left.keys()).slots().add(right.keys()).add(pairs).add(tiles, splits);
    work.launchOver(Kernel.SPLIT_RUNS, tiles, input);
    work.launch(
        kernel,
        tiles,
        input.add(
            left.values(), right.values(), out.keys(), job.valueWidth() == 0 ? 0 : out.values()));
    work.release(splits);
  }
}
