package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import java.util.stream.IntStream;

/** A pass of radix.cuh for each digit, from the lowest. Making one counts the digits. */
final class CudaRadixSort implements SortMethod {
  private final DeviceWork work;
  private final SortRequest job;
  private final int digitBits;
  private final RadixPasses passes;

  /** The digits to sort by, lowest first. */
  private int[] live;

  /** Sorts all the job's rows as one array. */
  static CudaRadixSort of(DeviceWork work, SortRequest job, int digitBits) {
    int digits = job.digits(digitBits);
    // Keys may be narrowed on the way, which only makes tiles larger.
    RadixPasses passes = RadixPasses.of(work, kernelFor(job), job.rows(), digits);
    return new CudaRadixSort(work, job, digitBits, passes);
  }

  /**
   * Sorts each segment, of {@code rows} rows in all, and touches no other row. The output may be
   * the input. The spare buffers are overwritten.
   */
  static void sortSegments(
      DeviceWork work,
      SortRequest job,
      DeviceSegments segments,
      int rows,
      DevicePairs out,
      DevicePairs spare) {
    int digits = job.digits(RadixPasses.DIGIT_BITS);
    RadixPasses passes = RadixPasses.ofSegments(work, kernelFor(job), segments, rows, digits);
    new CudaRadixSort(work, job, RadixPasses.DIGIT_BITS, passes)
        .run(Route.into(work, job, digits, out, spare), true);
  }

  private CudaRadixSort(DeviceWork work, SortRequest job, int digitBits, RadixPasses passes) {
    this.work = work;
    this.job = job;
    this.digitBits = digitBits;
    this.passes = passes;
    live = IntStream.range(0, job.digits(digitBits)).toArray();
    if (live.length > 0) {
      passes.count(
          Kernel.COUNT_DIGITS,
          job.keys().slots(),
          job.beginBit(),
          job.endBit() - job.beginBit(),
          digitBits,
          passes.counts(),
          passes.spareWord());
    }
  }

  /** Waits for the count, and returns all the ordered bits in which keys differ. */
  long awaitVarying() {
    return work.get(passes.spareWord(), Long.BYTES).getLong();
  }

  /** Skips the digits that have none of these ordered bits. */
  void keepDigitsOf(long bits) {
    live = job.liveDigits(digitBits, bits);
  }

  @Override
  public int passes() {
    return live.length;
  }

  @Override
  public void run(Route route, boolean keepsKeys) {
    for (int pass = 0; pass < live.length; pass++) {
      KernelStruct move = job.moving(route.after(pass), route.after(pass + 1), 0);
      launchPass(kernelFor(job), pass, move, firstBit(pass));
    }
  }

  /**
   * Writes the rows' positions in the order of their keys. The keys leave their sorted digits
   * behind as soon as the rest fits 4 bytes.
   */
  void positionsInto(long out) {
    int rows = job.rows();
    if (live.length == 0) {
      work.countUp(out, rows);
      return;
    }
    int last = live.length - 1;
    long[] keyBuffers = new long[2];
    long[] valueBuffers = new long[2];
    for (int pass = 0; pass < Math.min(2, live.length); pass++) {
      valueBuffers[pass] = (last - pass) % 2 == 0 ? out : work.take((long) Integer.BYTES * rows);
      keyBuffers[pass] = pass < last ? work.take((long) widthFrom(pass + 1) * rows) : 0;
    }
    DeviceKeys keys = job.keys();
    int lowestHeld = firstBit(0);
    int width = widthFrom(0);
    for (int pass = 0; pass <= last; pass++) {
      int nextWidth = pass == last ? width : widthFrom(pass + 1);
      int dropped = nextWidth < width ? firstBit(pass + 1) - lowestHeld : 0;
      long keysOut = pass == last ? 0 : keyBuffers[pass % 2];
      KernelStruct route =
          pass == 0
              ? keys.slots().add(1, lowestHeld, 0)
              : keys.slots().add(0, 0, valueBuffers[1 - pass % 2]);
      launchPass(
          Kernel.radix(false, width, Integer.BYTES),
          pass,
          route.add(keysOut, nextWidth, dropped, valueBuffers[pass % 2], 0),
          firstBit(pass) - lowestHeld);
      keys = DeviceKeys.words(keysOut, nextWidth);
      lowestHeld += dropped;
      width = nextWidth;
    }
  }

  private int firstBit(int pass) {
    return job.beginBit() + digitBits * live[pass];
  }

  private int endBit(int pass) {
    return Math.min(job.endBit(), firstBit(pass) + digitBits);
  }

  /** The bytes that hold the digits of this and all later passes. */
  private int widthFrom(int pass) {
    return endBit(live.length - 1) - firstBit(pass) > Integer.SIZE ? Long.BYTES : Integer.BYTES;
  }

  private void launchPass(Kernel kernel, int pass, KernelStruct route, int shift) {
    passes.move(kernel, route, live[pass], shift, endBit(pass) - firstBit(pass));
  }

  private static Kernel kernelFor(SortRequest job) {
    return Kernel.radix(job.keys().infinity() != 0, job.keys().width(), job.valueWidth());
  }
}
