package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.sort.SortMethod.Route;
import java.util.Optional;
import java.util.function.Supplier;

/** Sorts one array stably, by the method that a look at its keys shows to be the quickest. */
public final class ArraySort {
  // What each step takes on an H100, in plain passes over the same rows.
  private static final double NARROWED_PASS = 0.67;
  private static final double EVEN_BUCKETS = 1.2;
  private static final double SAMPLED_PASS = 1.4;
  private static final double UNEVEN_BUCKETS = 1.6;

  /** What a sample sort's small launches take, at the least size that is inspected, times two. */
  private static final double SAMPLING = 8;

  private static final int SCANNING_BLOCKS = 4;

  private ArraySort() {}

  /**
   * The most that a sort holds at once, beside a second copy of the rows: digits, samples, lists
   * and look-back state. That is largest if every bucket turns out long, on a GPU with small tiles.
   */
  public static long mostBytes(int rows) {
    return 3L * rows + (48 << 10);
  }

  /** The output may be the input. */
  public static void sort(DeviceWork work, SortRequest job, DevicePairs out) {
    if (sortInOneBlock(work, job, out)) {
      return;
    }
    long mark = work.mark();
    Optional<SortMethod> method = choose(work, job, false);
    if (method.isEmpty()) {
      job.copy(work, job.input(), out);
    } else {
      method
          .get()
          .run(Route.into(work, job, method.get().passes(), out, job.takeSpare(work)), true);
    }
    work.release(mark);
  }

  /** Needs no second copy of its own. Returns where the rows end: in the input, or in the other. */
  public static DevicePairs sortOverwriting(DeviceWork work, SortRequest job, DevicePairs other) {
    if (sortInOneBlock(work, job, other)) {
      return other;
    }
    long mark = work.mark();
    Route route = new Route(job.input(), other, job.input());
    Optional<SortMethod> method = choose(work, job, false);
    method.ifPresent(chosen -> chosen.run(route, true));
    work.release(mark);
    return route.after(method.map(SortMethod::passes).orElse(0));
  }

  /**
   * Writes the rows' positions in the order of the low {@code bits} ordered bits.
   *
   * @param mayOverwrite whether the keys may serve as scratch
   */
  public static void argsort(
      DeviceWork work, DeviceKeys keys, int bits, int rows, boolean mayOverwrite, long out) {
    SortRequest job = SortRequest.ofPositions(keys, rows, 0, bits);
    if (sortInOneBlock(work, job, new DevicePairs(0, out))) {
      return;
    }
    long mark = work.mark();
    Optional<SortMethod> method = choose(work, job, true);
    if (method.isEmpty()) {
      work.countUp(out, rows);
    } else if (method.get() instanceof CudaRadixSort plain) {
      plain.positionsInto(out);
    } else {
      long keyBytes = (long) keys.width() * rows;
      long spare = work.take((long) Integer.BYTES * rows);
      boolean odd = method.get().passes() % 2 == 1;
      DevicePairs first = new DevicePairs(work.take(keyBytes), odd ? out : spare);
      DevicePairs second =
          new DevicePairs(mayOverwrite ? keys.address() : work.take(keyBytes), odd ? spare : out);
      method.get().run(new Route(job.input(), first, second), false);
    }
    work.release(mark);
  }

  private static boolean sortInOneBlock(DeviceWork work, SortRequest job, DevicePairs out) {
    boolean fits = SizeClasses.isShort(work, job.rows());
    if (fits) {
      CudaSegmentedSort.sortShort(work, job, SizeClasses.ofOne(work, job.rows()), out);
    }
    return fits;
  }

  /** Waits for the answer. */
  public static boolean isSorted(DeviceWork work, SortRequest job) {
    long found = work.takeZeroed(Integer.BYTES);
    work.launch(
        Kernel.FIND_DESCENT,
        work.shares(Kernel.FIND_DESCENT, job.rows(), 1, SCANNING_BLOCKS),
        job.maskedKeys().add(job.rows(), found));
    return work.getInts(found, 1)[0] == 0;
  }

  /**
   * Empty if the keys are sorted already.
   *
   * @param narrows whether plain passes may drop the digits that they have sorted
   */
  private static Optional<SortMethod> choose(DeviceWork work, SortRequest job, boolean narrows) {
    if (!work.inspects(job.rows(), job.keys().width())) {
      return Optional.of(CudaRadixSort.of(work, job, RadixPasses.DIGIT_BITS));
    }
    boolean wide = job.keys().width() == Long.BYTES;
    Supplier<KeySurvey> started = KeySurvey.start(work, job);
    // Every method for narrow keys can use the counts of their bytes, so those need not wait.
    CudaRadixSort counted = wide ? null : CudaRadixSort.of(work, job, RadixPasses.DIGIT_BITS);
    KeySurvey survey = started.get();
    if (!survey.descends() && isSorted(work, job)) {
      return Optional.empty();
    }

    int live = job.liveDigits(RadixPasses.DIGIT_BITS, survey.varying()).length;
    double plain =
        live - (narrows && wide ? Math.min(live, Integer.BYTES) * (1 - NARROWED_PASS) : 0);
    double byPrefix =
        survey.prefixBits() == 0
            ? plain
            : PrefixSort.passesOver(survey.prefixBits()) + EVEN_BUCKETS;
    SampleSort sampling = new SampleSort(work, job);
    double bySamples =
        !wide
            ? plain
            : SAMPLED_PASS * sampling.passes()
                + UNEVEN_BUCKETS
                + SAMPLING / (1 + (double) job.rows() / work.inspectedRows());
    if (byPrefix < Math.min(plain, bySamples)) {
      Optional<SortMethod> method = PrefixSort.of(work, job, survey, counted);
      if (method.isPresent()) {
        return method;
      }
    }
    if (bySamples < plain) {
      return Optional.of(sampling);
    }
    CudaRadixSort byDigits =
        counted != null ? counted : CudaRadixSort.of(work, job, RadixPasses.DIGIT_BITS);
    if (live < byDigits.passes()) {
      byDigits.keepDigitsOf(byDigits.awaitVarying());
    }
    return Optional.of(byDigits);
  }
}
