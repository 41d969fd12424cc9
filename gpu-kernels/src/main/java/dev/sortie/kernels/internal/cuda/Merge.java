package dev.sortie.kernels.internal.cuda;

/** Launches the rounds of merge.cuh. */
final class Merge {
  private static final int SPLIT_BYTES = 8;

  private Merge() {}

  /**
   * Merges neighbouring runs in pairs until one is left. The rows move to {@code first}, to {@code
   * second} and back.
   *
   * @param starts of each run, and then the end of the last
   * @return where the rows end
   */
  static Pairs runs(DeviceWork work, SortJob job, int[] starts, Pairs first, Pairs second) {
    long mark = work.mark();
    int runs = starts.length - 1;
    Slots table = new Slots();
    for (int i = 0; i <= runs; i += 2) {
      table.add(Slots.halves(starts[i], starts[Math.min(runs, i + 1)]));
    }
    long deviceStarts = work.put(table);
    Pairs in = job.input();
    for (int round = 0; round < rounds(runs); round++) {
      Pairs out = round % 2 == 0 ? first : second;
      Slots pairs = Slots.of(deviceStarts, runs, 1L << round, 0, job.rows());
      launch(work, job, in, in, pairs, DeviceWork.divideUp(runs, 2L << round), out);
      in = out;
    }
    work.release(mark);
    return in;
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
    Kernel kernel =
        Kernel.specialised("MERGE", job.keys().width(), Math.max(Integer.BYTES, job.valueWidth()));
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
