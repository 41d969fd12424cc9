package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/** Finds the first few rows, in order, with the one read of their keys that shortlist.cuh makes. */
public final class Shortlist {
  /** The last step compares every candidate with every other. */
  private static final int MOST_WANTED = 4096;

  private static final int MOST_RANKED = 6144;

  /** Room for this many times the rows that should pass a threshold. */
  private static final int SLACK = 4;

  private static final int MOST_ROUNDS = 8;
  private static final int THRESHOLD_BYTES = 16;

  private Shortlist() {}

  /**
   * Lists the first {@code wanted} rows by the job's keys. Returns false, and leaves anything at
   * {@code out}, if they are too many or a sample was misleading.
   */
  public static boolean first(DeviceWork work, SortRequest job, int wanted, long out) {
    if (wanted > MOST_WANTED) {
      return false;
    }
    long mark = work.mark();
    long threshold = work.take(THRESHOLD_BYTES);
    long passed = work.take(Integer.BYTES * MOST_ROUNDS);
    int[] capacities = new int[MOST_ROUNDS];
    int rounds = 0;
    int capacity = job.rows();
    int expected = capacity;
    KernelStruct candidates = job.maskedKeys().add(0, 0, capacity);
    do {
      expected = expectedToPass(work, expected, wanted);
      int room = Math.min(capacity, SLACK * expected);
      DevicePairs list = DevicePairs.take(work, room, Long.BYTES, Integer.BYTES);
      long count = passed + (long) Integer.BYTES * rounds;
      work.launch(
          Kernel.PICK_THRESHOLD,
          1,
          new KernelStruct().add(candidates).add(wanted, threshold, count));
      work.launchOver(
          Kernel.PASS_THRESHOLD,
          capacity,
          candidates.add(threshold, list.keys(), list.values(), count, room));
      candidates =
          DeviceKeys.words(list.keys(), Long.BYTES).slots().add(-1, list.values(), count, room);
      capacity = room;
      capacities[rounds++] = room;
    } while (expected > Math.max(MOST_RANKED, 3 * wanted));
    Supplier<ByteBuffer> counts = work.getSoon(passed, Integer.BYTES * rounds);
    work.launchOver(Kernel.RANK_CANDIDATES, capacity, candidates.add(wanted, out));
    work.release(mark);
    ByteBuffer found = counts.get();
    for (int round = 0; round < rounds; round++) {
      int count = found.getInt();
      if (count < wanted || count > capacities[round]) {
        return false;
      }
    }
    return true;
  }

  /** A little more than pass the threshold that PickThreshold finds among so many, on average. */
  private static int expectedToPass(DeviceWork work, int candidates, int wanted) {
    double spacing = (double) candidates / work.tile(Kernel.PICK_THRESHOLD);
    return (int)
        Math.max(2.2 * wanted + 64, wanted + 4.5 * Math.sqrt(wanted * spacing) + 7 * spacing);
  }
}
