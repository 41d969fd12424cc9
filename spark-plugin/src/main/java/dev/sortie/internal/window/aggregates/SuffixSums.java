package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.LongDeque;
import java.util.Arrays;

/**
 * Adds up a queue of doubles from its first. Each addition waits for the one before, which leaves a
 * processor time for seven more. So it also makes the sums that start at the next seven values, and
 * goes through the queue only once for eight that leave.
 */
final class SuffixSums {
  private static final int LANES = 8;

  private final LongDeque values;

  /** Lane k has the sum from position {@code base + k} up to {@code added}. */
  private final double[] lanes = new double[LANES];

  private long base;
  private long added;

  SuffixSums(LongDeque values) {
    this.values = values;
  }

  void addLast(double value) {
    values.addLast(Double.doubleToRawLongBits(value));
  }

  void removeFirst() {
    values.removeFirst();
  }

  void clear() {
    values.clear();
  }

  /** Of at least one value. */
  double sum() {
    long head = values.head();
    if (head >= base + LANES || head >= added) {
      base = head;
      added = head;
      Arrays.fill(lanes, 0);
    }
    while (added < values.tail()) {
      long[] page = values.pageOf(added);
      int from = LongDeque.placeOf(added);
      if (added < base + LANES - 1) {
        for (int lane = 0; lane <= added - base; lane++) {
          lanes[lane] += Double.longBitsToDouble(page[from]);
        }
        added++;
      } else {
        int count = (int) Math.min(LongDeque.PAGE_VALUES - from, values.tail() - added);
        addToAllLanes(page, from, from + count);
        added += count;
      }
    }
    return lanes[(int) (head - base)];
  }

  /** The lanes are in variables so that they stay in registers. */
  private void addToAllLanes(long[] page, int from, int to) {
    double a = lanes[0];
    double b = lanes[1];
    double c = lanes[2];
    double d = lanes[3];
    double e = lanes[4];
    double f = lanes[5];
    double g = lanes[6];
    double h = lanes[7];
    for (int i = from; i < to; i++) {
      double value = Double.longBitsToDouble(page[i]);
      a += value;
      b += value;
      c += value;
      d += value;
      e += value;
      f += value;
      g += value;
      h += value;
    }
    lanes[0] = a;
    lanes[1] = b;
    lanes[2] = c;
    lanes[3] = d;
    lanes[4] = e;
    lanes[5] = f;
    lanes[6] = g;
    lanes[7] = h;
  }
}
