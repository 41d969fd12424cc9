package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * Launches buckets.cuh and bucket_sort.cuh.
 *
 * @param job whose input holds the buckets, which are sorted where they lie
 * @param lows on the device: the least key that each bucket may have, and then the end of the last
 */
record BucketSort(DeviceWork work, SortRequest job, DeviceSegments buckets, long lows) {
  /** Each row searches all the other chunks, so with more of them radix passes are quicker. */
  static final int MOST_CHUNKS = 4;

  private static final int CHUNK_BYTES = 8;
  private static final int TOTALS_BYTES = 3 * Integer.BYTES;

  /** The most rows that one block sorts. */
  static int capacity(DeviceWork work) {
    return work.tile(Kernel.SORT_BUCKETS_8);
  }

  /** The fewest bits, but at least one, whose even buckets fill at most this share of a block. */
  static int bitsToFill(DeviceWork work, int rows, double share) {
    return Math.max(1, DeviceWork.bitsOf((long) ((rows - 1) / (share * capacity(work)))));
  }

  /** Leaves out any bucket that is over the capacity. */
  void sortFitting(boolean keepsKeys) {
    sortInBlocks(buckets.count(), keepsKeys ? job.input() : job.input().valuesAlone(), 0);
  }

  void sortAll(DevicePairs spare, boolean keepsKeys) {
    long mark = work.mark();
    int mostOversized = job.rows() / capacity(work);
    long totals = work.takeZeroed(TOTALS_BYTES);
    long chunks = work.take(2L * CHUNK_BYTES * mostOversized);
    long longOnes = work.take((long) DeviceSegments.RANGE_BYTES * mostOversized);
    work.launchOver(
        Kernel.LIST_OVERSIZED,
        buckets.count(),
        buckets.slots().add(lows, MOST_CHUNKS, totals, chunks, longOnes));
    // The totals arrive while the other buckets are sorted.
    Supplier<ByteBuffer> listed = work.getSoon(totals, TOTALS_BYTES);
    sortFitting(keepsKeys);
    ByteBuffer found = listed.get();
    int chunkCount = found.getInt();
    int longCount = found.getInt();
    if (chunkCount > 0) {
      sortInBlocks(chunkCount, spare, chunks);
      work.launch(
          Kernel.MERGE_CHUNKS,
          chunkCount * work.tiles(Kernel.MERGE_CHUNKS, capacity(work)),
          moving(spare, keepsKeys ? job.input() : job.input().valuesAlone(), chunks));
    }
    if (longCount > 0) {
      CudaRadixSort.sortSegments(
          work,
          job,
          DeviceSegments.listed(longOnes, longCount),
          found.getInt(),
          job.input(),
          spare);
    }
    work.release(mark);
  }

  private void sortInBlocks(int blocks, DevicePairs out, long chunks) {
    work.launch(
        job.keys().width() == Long.BYTES ? Kernel.SORT_BUCKETS_8 : Kernel.SORT_BUCKETS_4,
        blocks,
        moving(job.input(), out, chunks));
  }

  private KernelStruct moving(DevicePairs in, DevicePairs out, long chunks) {
    return job.at(in)
        .maskedKeys()
        .add(in.values(), job.valueWidth(), out.keys(), out.values())
        .add(buckets.slots())
        .add(lows, chunks);
  }
}
