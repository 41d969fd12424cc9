package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/** Sorts segments, each size class on its own kernel: bitonic.cuh, or radix.cuh for long ones. */
public final class CudaSegmentedSort {
  private static final int WARP = 32;
  private static final int USUAL_THREADS = 128;

  private CudaSegmentedSort() {}

  /** The output may be the input. Rows outside the segments are left alone. */
  public static void sort(DeviceWork work, SortRequest job, SizeClasses segments, DevicePairs out) {
    sortShort(work, job, segments, out);
    if (segments.longRows() > 0) {
      long mark = work.mark();
      CudaRadixSort.sortSegments(
          work, job, segments.longOnes(), segments.longRows(), out, job.takeSpare(work));
      work.release(mark);
    }
  }

  /**
   * Sorts all but the long segments.
   *
   * @param out whose keys may be 0, to drop them
   */
  static void sortShort(DeviceWork work, SortRequest job, SizeClasses segments, DevicePairs out) {
    Kernel kernel = job.endBit() > Integer.SIZE ? Kernel.SORT_SHORT_8 : Kernel.SORT_SHORT_4;
    for (int size = 0; size < SizeClasses.LONG; size++) {
      DeviceSegments ofSize = segments.classes().get(size);
      long needed = (long) ofSize.count() << size;
      if (needed > 0) {
        int threads = Math.max(1 << size, needed <= WARP ? WARP : USUAL_THREADS);
        KernelStruct arguments =
            job.maskedKeys()
                .add(out.keys())
                .add(job.values(), job.valueWidth(), out.values())
                .add(ofSize.slots())
                .add(size);
        work.stream().launch(kernel, DeviceWork.divideUp(needed, threads), threads, arguments);
      }
    }
  }

  /** Sorts segments whose one length is that of a generated network. */
  public static void sortByNetwork(DeviceWork work, SortRequest job, int length, DevicePairs out) {
    work.launchOver(
        Kernel.valueOf("NETWORK_" + length),
        job.rows(),
        job.keys()
            .slots()
            .add(out.keys(), job.values(), job.valueWidth(), out.values(), job.rows()));
  }
}
