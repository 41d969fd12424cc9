package dev.sortie.kernels.internal.cuda;

/** Sorts segments, each size class on its own kernel: bitonic.cuh, or radix.cuh for long ones. */
final class SegmentedSort {
  private static final int WARP = 32;
  private static final int USUAL_THREADS = 128;

  private SegmentedSort() {}

  /** Sorts all of a job's rows as one array. The output may be the input. */
  static void sortWhole(DeviceWork work, SortJob job, Pairs out) {
    if (SizeClasses.isShort(work, job.rows())) {
      sortShort(work, job, false, SizeClasses.ofOne(work, job.rows()), out);
      return;
    }
    long mark = work.mark();
    RadixSort.of(work, job).sortInto(out, job.takeSpare(work));
    work.release(mark);
  }

  /** The output may be the input. Rows outside the segments are left alone. */
  static void sort(DeviceWork work, SortJob job, SizeClasses segments, Pairs out) {
    sortShort(work, job, false, segments, out);
    if (segments.longRows() > 0) {
      long mark = work.mark();
      RadixSort.ofSegments(work, job, segments.longOnes(), segments.longRows())
          .sortInto(out, job.takeSpare(work));
      work.release(mark);
    }
  }

  /**
   * Sorts all but the long segments.
   *
   * @param indirect whether the job's values are the rows at which to find its keys
   * @param out whose keys may be 0, to drop them
   */
  static void sortShort(
      DeviceWork work, SortJob job, boolean indirect, SizeClasses segments, Pairs out) {
    Kernel kernel = job.endBit() > Integer.SIZE ? Kernel.SORT_SHORT_8 : Kernel.SORT_SHORT_4;
    for (int size = 0; size < SizeClasses.LONG; size++) {
      Segments ofSize = segments.classes().get(size);
      long needed = (long) ofSize.count() << size;
      if (needed > 0) {
        int threads = Math.max(1 << size, needed <= WARP ? WARP : USUAL_THREADS);
        Slots arguments =
            job.keys()
                .slots()
                .add(job.keyMask(), indirect ? 1 : 0, out.keys())
                .add(job.values(), job.valueWidth(), out.values())
                .add(ofSize.slots())
                .add(size);
        work.stream().launch(kernel, DeviceWork.divideUp(needed, threads), threads, arguments);
      }
    }
  }

  /** Sorts segments whose one length is that of a generated network. */
  static void sortByNetwork(DeviceWork work, SortJob job, int length, Pairs out) {
    work.launchOver(
        Kernel.valueOf("NETWORK_" + length),
        job.rows(),
        job.keys()
            .slots()
            .add(out.keys(), job.values(), job.valueWidth(), out.values(), job.rows()));
  }
}
