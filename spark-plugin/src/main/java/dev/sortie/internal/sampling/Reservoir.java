package dev.sortie.internal.sampling;

import dev.sortie.internal.exchange.PartitionSummary;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * A uniform random sample of one partition's keys. It draws how far away the next pick is (Li's
 * algorithm L), so the rows in between are never looked at. Long keys make it smaller.
 */
final class Reservoir implements PartitionSummary {
  private final SampleSize size;
  private final int source;
  private final UnsafeProjection toKeys;
  private final BaseOrdering ordering;
  private final SplittableRandom random;
  private final List<UnsafeRow> keys = new ArrayList<>();
  private int capacity;
  private long keyBytes;

  /** One that would crowd out all others, in case there are no others. */
  private @Nullable UnsafeRow longKey;

  private long longKeys;
  private long rows;
  private long nextPick;
  private double chance = 1;

  Reservoir(SampleSize size, UnsafeProjection toKeys, BaseOrdering ordering, int source) {
    this.ordering = ordering;
    this.size = size;
    this.toKeys = toKeys;
    this.source = source;
    capacity = size.keys();
    random = new SplittableRandom(source);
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
    UnsafeRow key = toKeys.apply(row);
    nextPick++;
    if (key.getSizeInBytes() <= size.bytes() / 2) {
      add(key.copy());
    } else if (random.nextLong(++longKeys) == 0) {
      longKey = size.allowsLongKey(source, key.getSizeInBytes()) ? key.copy() : null;
    }
    if (keys.size() == capacity || longKeys >= capacity) {
      chance *= Math.exp(logOfUniform() / capacity);
      nextPick += (long) Math.min(0x1p60, logOfUniform() / Math.log1p(-chance));
    }
  }

  private void add(UnsafeRow key) {
    if (keys.size() == capacity) {
      dropOne();
    }
    keys.add(key);
    keyBytes += key.getSizeInBytes();
    while (keyBytes > size.bytes()) {
      dropOne();
      capacity = keys.size();
      chance = (double) capacity / nextPick;
    }
  }

  private void dropOne() {
    Collections.swap(keys, random.nextInt(keys.size()), keys.size() - 1);
    keyBytes -= keys.remove(keys.size() - 1).getSizeInBytes();
  }

  private double logOfUniform() {
    return Math.log(1 - random.nextDouble());
  }

  /** Sorted here, in parallel, the keys leave the driver only a merge. */
  @Override
  public byte[] toBytes() {
    if (keys.isEmpty() && longKey != null) {
      keys.add(longKey);
    }
    keys.sort(ordering);
    return new Sample(rows, keys).toBytes();
  }
}
