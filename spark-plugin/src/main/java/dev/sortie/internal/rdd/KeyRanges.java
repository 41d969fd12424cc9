package dev.sortie.internal.rdd;

import java.util.Arrays;
import java.util.Comparator;
import org.apache.spark.Partitioner;

/** Where {@code sortByKey} has put each key, for later lookups and joins. */
final class KeyRanges extends Partitioner {
  private static final long serialVersionUID = 1L;

  private final Object[] bounds;
  private final Comparator<Object> order;

  /** Each bound is the last key of its partition. */
  KeyRanges(Object[] bounds, Comparator<Object> order) {
    this.bounds = bounds;
    this.order = order;
  }

  @Override
  public int numPartitions() {
    return bounds.length + 1;
  }

  @Override
  public int getPartition(Object key) {
    int found = Arrays.binarySearch(bounds, key, order);
    return found < 0 ? ~found : found;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof KeyRanges ranges
        && order.equals(ranges.order)
        && Arrays.deepEquals(bounds, ranges.bounds);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(bounds);
  }
}
