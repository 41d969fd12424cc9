package dev.sortie.internal.sampling;

import dev.sortie.internal.exchange.Summary;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A uniform random sample of one partition's keys. It draws how far away the next pick is (Li's
 * algorithm L), so the rows in between are never looked at.
 */
final class Reservoir extends Summary {
  private final int capacity;
  private final UnsafeProjection toKeys;
  private final BaseOrdering ordering;
  private final SplittableRandom random;
  private final List<UnsafeRow> keys = new ArrayList<>();
  private long rows;
  private long nextPick;
  private double chance = 1;

  Reservoir(int capacity, UnsafeProjection toKeys, BaseOrdering ordering, long seed) {
    this.ordering = ordering;
    this.capacity = capacity;
    this.toKeys = toKeys;
    random = new SplittableRandom(seed);
  }

  @Override
  public void addBatch(ColumnarBatch batch) {
    while (nextPick < rows + batch.numRows()) {
      pick(batch.getRow((int) (nextPick - rows)));
    }
    rows += batch.numRows();
  }

  @Override
  public void addRow(InternalRow row) {
    if (nextPick == rows++) {
      pick(row);
    }
  }

  private void pick(InternalRow row) {
    UnsafeRow key = toKeys.apply(row).copy();
    if (keys.size() < capacity) {
      keys.add(key);
    } else {
      keys.set(random.nextInt(capacity), key);
    }
    nextPick++;
    if (keys.size() == capacity) {
      chance *= Math.exp(logOfUniform() / capacity);
      nextPick += (long) Math.min(0x1p60, logOfUniform() / Math.log1p(-chance));
    }
  }

  private double logOfUniform() {
    return Math.log(1 - random.nextDouble());
  }

  /** Sorted here, in parallel, the keys leave the driver only a merge. */
  @Override
  public byte[] toBytes() {
    keys.sort(ordering);
    return new Sample(rows, keys).toBytes();
  }
}
