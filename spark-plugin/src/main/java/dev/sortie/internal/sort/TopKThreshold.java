package dev.sortie.internal.sort;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.internal.keys.KeyCost;
import dev.sortie.internal.keys.KeyEvaluator;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.RowSourceIterator;
import dev.sortie.internal.ties.KeyComparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** The kth row so far. Later rows that are not before it are dropped with only their keys read. */
final class TopKThreshold {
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
  TopKThreshold(RowLayout layout, int partition, KeyComparator byLaterKeys) {
    this.partition = partition;
    this.byLaterKeys = byLaterKeys;
    kth = new UnsafeRow(layout.fields());
    List<SortOrder> keys = layout.allKeys();
    byEagerKeys = new KeyComparator(keys.subList(0, keys.size() - layout.laterKeys().size()), null);
    firstKey =
        keys.stream().limit(1).filter(key -> KeyCost.isCostly(key.child())).findAny().orElse(null);
  }

  void lowerTo(RowBatch row) {
    RowSourceIterator.point(kth, row, 0);
    firstKeyOfKth = null;
    isSet = true;
  }

  /** Reads the input until it has seen so many rows, and passes on those that may be needed. */
  void passCandidates(InputCursor input, InputSink sink, long wantedRows) {
    Candidates candidates = new Candidates(sink);
    boolean more = true;
    while (more && candidates.seen < wantedRows) {
      more = input.feed(candidates);
    }
  }

  private final class Candidates implements InputSink {
    final InputSink sink;
    long seen;

    Candidates(InputSink sink) {
      this.sink = sink;
    }

    @Override
    public void addRow(InternalRow row) {
      seen++;
      if (admits(row)) {
        sink.addRow(row);
      }
    }

    @Override
    public void addBatch(ColumnarBatch batch) {
      if (isSet) {
        for (int i = 0; i < batch.numRows(); i++) {
          addRow(batch.getRow(i));
        }
      } else {
        seen += batch.numRows();
        sink.addBatch(batch);
      }
    }
  }

  private boolean admits(InternalRow row) {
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
