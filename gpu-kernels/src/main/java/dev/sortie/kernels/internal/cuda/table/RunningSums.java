package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** Adds up a 32-bit number of each row, in a given order of the rows. */
final class RunningSums {
  private static final int BLOCKS_PER_MULTIPROCESSOR = 4;

  private RunningSums() {}

  /** Each sum includes its own row, whose number counts for at most {@code most}. */
  static void write(DeviceWork work, long numbers, long order, int count, int most, long sums) {
    int shares = work.shares(Kernel.FIND_ROW_ENDS, count, 1, BLOCKS_PER_MULTIPROCESSOR);
    long shareSums = work.take((long) Integer.BYTES * shares);
    KernelStruct arguments = KernelStruct.of(numbers, order, count, most, shareSums, sums);
    if (shares > 1) {
      work.launch(Kernel.SUM_ROW_SIZES, shares, arguments);
    }
    work.launch(Kernel.FIND_ROW_ENDS, shares, arguments);
  }

  /** Waits for the last of them. */
  static int total(DeviceWork work, long sums, int count) {
    return work.getInts(sums + Integer.BYTES * (count - 1L), 1)[0];
  }
}
