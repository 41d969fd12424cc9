package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** For keys that are spread evenly: passes over their highest varying bits make the buckets. */
final class PrefixSort implements SortMethod {
  private final DeviceWork work;
  private final SortRequest job;
  private final KeySurvey survey;
  private final CudaRadixSort byPrefix;

  private PrefixSort(DeviceWork work, SortRequest job, KeySurvey survey, CudaRadixSort byPrefix) {
    this.work = work;
    this.job = job;
    this.survey = survey;
    this.byPrefix = byPrefix;
  }

  /**
   * Empty if a key that the sample missed differs from the others above the prefix.
   *
   * @param counted the whole job's plain sort, if it has begun; used if it needs no more passes
   */
  static Optional<SortMethod> of(
      DeviceWork work, SortRequest job, KeySurvey survey, @Nullable CudaRadixSort counted) {
    long mark = work.mark();
    int endBit = survey.endBit();
    int bits = survey.prefixBits();
    SortRequest prefix = job.byBits(endBit - bits, endBit);
    int passes = passesOver(bits);
    CudaRadixSort byPrefix =
        counted != null && job.liveDigits(RadixPasses.DIGIT_BITS, prefix.keyMask()).length == passes
            ? counted
            : CudaRadixSort.of(work, prefix, DeviceWork.divideUp(bits, passes));
    if (endBit < job.endBit()
        && DeviceWork.bitsOf(byPrefix.awaitVarying() & job.keyMask()) > endBit) {
      work.release(mark);
      return Optional.empty();
    }
    byPrefix.keepDigitsOf(prefix.keyMask());
    return Optional.of(new PrefixSort(work, job, survey, byPrefix));
  }

  static int passesOver(int bits) {
    return DeviceWork.divideUp(bits, RadixPasses.DIGIT_BITS);
  }

  @Override
  public int passes() {
    return byPrefix.passes();
  }

  @Override
  public void run(Route route, boolean keepsKeys) {
    byPrefix.run(route, true);
    SortRequest moved = job.at(route.after(passes()));
    int count = 1 << survey.prefixBits();
    int shift = survey.endBit() - survey.prefixBits();
    long lowest = survey.firstKey() & (-2L << (survey.endBit() - 1));
    long offsets = work.take(Integer.BYTES * (count + 1L));
    long lows = work.take(Long.BYTES * (count + 1L));
    work.launchOver(
        Kernel.FIND_BUCKETS,
        count + 1L,
        moved.maskedKeys().add(job.rows(), lowest, shift, count, offsets, lows));
    new BucketSort(work, moved, DeviceSegments.between(offsets, count), lows)
        .sortAll(route.after(passes() + 1), keepsKeys);
  }
}
