package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;

/**
 * For 8-byte keys of any distribution: each pass cuts the last one's segments at the quantiles of
 * their samples, as splitters.cuh describes, until they are buckets.
 */
final class SampleSort implements SortMethod {
  /** Parts then differ by about a tenth from their mean size. */
  private static final int SAMPLES_A_PART = 96;

  private static final double MEAN_FILL = 0.75;

  private final DeviceWork work;
  private final SortRequest job;
  private final int bits;
  private final int passes;

  /** Segments, and on the device the least key that each may have. */
  private record Parts(DeviceSegments segments, long lows) {}

  SampleSort(DeviceWork work, SortRequest job) {
    this(work, job, RadixPasses.DIGIT_BITS);
  }

  SampleSort(DeviceWork work, SortRequest job, int mostBitsAPass) {
    this.work = work;
    this.job = job;
    bits = BucketSort.bitsToFill(work, job.rows(), MEAN_FILL);
    passes = DeviceWork.divideUp(bits, mostBitsAPass);
  }

  @Override
  public int passes() {
    return passes;
  }

  @Override
  public void run(Route route, boolean keepsKeys) {
    Parts parts =
        new Parts(DeviceSegments.ofLength(job.rows(), 1), work.takeZeroed(2 * Long.BYTES));
    for (int pass = 0; pass < passes; pass++) {
      parts =
          cut(
              job.at(route.after(pass)),
              parts,
              (bits + passes - 1 - pass) / passes,
              route.after(pass + 1));
    }
    new BucketSort(work, job.at(route.after(passes)), parts.segments(), parts.lows())
        .sortAll(route.after(passes + 1), keepsKeys);
  }

  private Parts cut(SortRequest in, Parts wholes, int cutBits, DevicePairs out) {
    DeviceSegments segments = wholes.segments();
    int count = segments.count() << cutBits;
    long offsets = work.take(Integer.BYTES * (count + 1L));
    long lows = work.take(Long.BYTES * (count + 1L));
    long mark = work.mark();
    chooseSplitters(in, wholes, cutBits, lows);
    work.release(mark);

    Kernel kernel = Kernel.radixOfListedDigits(in.valueWidth());
    RadixPasses pass =
        segments.count() == 1
            ? RadixPasses.of(work, kernel, in.rows(), 1)
            : RadixPasses.ofSegments(work, kernel, segments, in.rows(), 1);
    long digits = work.take(in.rows());
    pass.count(Kernel.CLASSIFY_ROWS, in.maskedKeys(), cutBits, lows, digits, pass.counts());
    pass.move(kernel, in.moving(in.input(), out, digits), 0, 0, cutBits);
    work.launch(
        Kernel.PLACE_PARTS,
        segments.count(),
        segments.slots().add(cutBits, pass.counts(), offsets));
    work.release(mark);
    return new Parts(DeviceSegments.between(offsets, count), lows);
  }

  private void chooseSplitters(SortRequest in, Parts wholes, int cutBits, long lows) {
    int segments = wholes.segments().count();
    // The first cut's errors carry over to all later ones, and its one sample costs little.
    int most =
        BucketSort.capacity(work) * (segments == 1 && passes > 1 ? BucketSort.MOST_CHUNKS : 1);
    int each = Math.min(most, SAMPLES_A_PART << cutBits);
    int count = each * segments;
    long samples = work.take((long) Long.BYTES * count);
    work.launchOver(
        Kernel.SAMPLE_SEGMENTS,
        count,
        in.maskedKeys().add(wholes.segments().slots()).add(wholes.lows(), each, samples));
    SortRequest sampled =
        new SortRequest(DeviceKeys.words(samples, Long.BYTES), 0, 0, count, 0, Long.SIZE);
    BucketSort sort =
        new BucketSort(work, sampled, DeviceSegments.ofLength(each, segments), wholes.lows());
    if (each <= BucketSort.capacity(work)) {
      sort.sortFitting(true);
    } else {
      sort.sortAll(sampled.takeSpare(work), true);
    }
    work.launchOver(
        Kernel.CHOOSE_SPLITTERS,
        ((long) segments << cutBits) + 1,
        KernelStruct.of(samples, each, segments, cutBits, wholes.lows(), lows));
  }
}
