package dev.sortie.internal.thresholds;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.internal.keys.KeyCost;
import dev.sortie.internal.keys.KeyEvaluator;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.RowSourceIterator;
import dev.sortie.internal.ties.KeyComparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The kth row so far. It admits only the rows that come before it. */
public final class TopKThreshold implements Threshold {
  /** Once so many more rows have tied on the first key than not, keeping its value only costs. */
  private static final int MAX_SURPLUS_TIES = 64;

  private final UnsafeRow kth;
  private final KeyComparator byEagerKeys;
  private final KeyComparator byLaterKeys;
  private final int partition;

  /** A costly first key, whose value for the kth row is kept. */
  private final @Nullable SortOrder firstKey;

  private @Nullable KeyEvaluator firstKeys;
  private @Nullable UnsafeRow firstKeyOfKth;
  private long surplusTies;
  private boolean isSet;

  /** It shares the sort's comparator, since one of many keys is slow to generate. */
  public TopKThreshold(RowLayout layout, int partition, KeyComparator byLaterKeys) {
    this.partition = partition;
    this.byLaterKeys = byLaterKeys;
    kth = new UnsafeRow(layout.fields());
    List<SortOrder> keys = layout.allKeys();
    byEagerKeys = new KeyComparator(keys.subList(0, keys.size() - layout.laterKeys().size()), null);
    firstKey =
        keys.stream().limit(1).filter(key -> KeyCost.isCostly(key.child())).findAny().orElse(null);
  }

  public void lowerTo(RowBatch row) {
    RowSourceIterator.point(kth, row, 0);
    firstKeyOfKth = null;
    isSet = true;
  }

  @Override
  public boolean admitsUnseen(int rows) {
    return !isSet;
  }

  @Override
  public boolean admits(InternalRow row) {
    if (!isSet) {
      return true;
    }
    int order = 0;
    if (firstKey != null && surplusTies < MAX_SURPLUS_TIES) {
      order = compareFirstKey(firstKey, row);
      surplusTies += order == 0 ? 1 : -1;
    }
    order = order != 0 ? order : byEagerKeys.compare(row, kth);
    return (order != 0 ? order : byLaterKeys.compare(row, kth)) < 0;
  }

  private int compareFirstKey(SortOrder key, InternalRow row) {
    if (firstKeys == null) {
      firstKeys = KeyEvaluator.of(List.of(key), partition);
    }
    if (firstKeyOfKth == null) {
      firstKeyOfKth = firstKeys.evaluate(kth).copy();
    }
    return firstKeys.ordering().compare(firstKeys.evaluate(row), firstKeyOfKth);
  }
}
