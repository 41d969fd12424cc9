package dev.sortie.internal.keys;

import java.util.Arrays;
import java.util.Comparator;
import org.apache.spark.Partitioner;

/**
 * Finds the range of one key at a time, for an exchange, an RDD or Delta. A back end searches whole
 * columns instead, with no comparator.
 */
public class RangeBounds<T> extends Partitioner {
  private static final long serialVersionUID = 1L;

  private final T[] bounds;
  private final Comparator<? super T> order;

  /** The bounds are distinct and ascending, and each is the last key of its range. */
  public RangeBounds(T[] bounds, Comparator<? super T> order) {
    this.bounds = bounds;
    this.order = order;
  }

  @Override
  public int numPartitions() {
    return bounds.length + 1;
  }

  @Override
  @SuppressWarnings("unchecked")
  public int getPartition(Object key) {
    int found = Arrays.binarySearch(bounds, (T) key, order);
    return found < 0 ? ~found : found;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RangeBounds<?> ranges
        && order.equals(ranges.order)
        && Arrays.deepEquals(bounds, ranges.bounds);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(bounds);
  }
}
