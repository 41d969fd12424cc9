package dev.sortie.kernels.internal.cuda.sort;

import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/**
 * What inspect.cuh finds out about a sample of a job's keys.
 *
 * @param descends whether a key was smaller than the one before it
 * @param firstKey the ordered bits of the first row
 * @param varying the ordered bits in which keys differ
 * @param prefixBits how many of the bits, from the highest varying one on, make buckets that blocks
 *     can hold; 0 if the keys are too uneven for that
 */
record KeySurvey(boolean descends, long firstKey, long varying, int prefixBits) {
  private static final int PREFIX_LENGTHS = 3;
  private static final int DESCENDS_AT = 2 * Long.BYTES + Integer.BYTES * PREFIX_LENGTHS;
  private static final int RESULT_BYTES = DESCENDS_AT + Integer.BYTES;

  /** So many times the root of the buckets have about 500 pairs that share one. */
  private static final int SAMPLE_FACTOR = 32;

  /** The share of a block that even buckets may fill, and that a row's own may fill on average. */
  private static final double EVEN_FILL = 0.75;

  private static final double MOST_FILL = 0.85;

  /** The supplier waits for the answer, but not for work that was queued after it. */
  static Supplier<KeySurvey> start(DeviceWork work, SortRequest job) {
    int rows = job.rows();
    int fewestBits = BucketSort.bitsToFill(work, rows, EVEN_FILL);
    int wanted = (int) (SAMPLE_FACTOR * Math.sqrt(1 << fewestBits));
    int samples = Math.min(wanted, work.tile(Kernel.SURVEY_SAMPLE));
    Supplier<ByteBuffer> answer =
        work.ask(
            Kernel.SURVEY_SAMPLE, job.maskedKeys().add(rows, samples, fewestBits), RESULT_BYTES);
    double mostPairs = 0.5 * samples * samples * MOST_FILL * BucketSort.capacity(work) / rows;
    return () -> read(answer.get(), fewestBits, mostPairs);
  }

  private static KeySurvey read(ByteBuffer found, int fewestBits, double mostPairs) {
    long firstKey = found.getLong();
    long varying = found.getLong();
    int prefixBits = 0;
    for (int more = 0; more < PREFIX_LENGTHS && prefixBits == 0; more++) {
      prefixBits = found.getInt() <= mostPairs ? fewestBits + more : 0;
    }
    return new KeySurvey(found.getInt(DESCENDS_AT) != 0, firstKey, varying, prefixBits);
  }

  /** The bit above the highest varying one. */
  int endBit() {
    return DeviceWork.bitsOf(varying);
  }
}
