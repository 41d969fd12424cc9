package dev.sortie.internal.ties;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.run.TieOrder;
import dev.sortie.arrow.internal.run.TiedGroup;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.internal.rows.RowSourceIterator;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Breaks a sort's ties by its later keys. Any sort by comparison evaluates a key for each row that
 * ties with another on the keys before it. This does so for no others, so an error is one that
 * Spark meets too.
 */
public final class LaterKeys implements TieOrder {
  /** A top-k with this many times as many tied rows as it wants drops most of them unsorted. */
  private static final int SELECTED_SHARE = 4;

  private final int fields;
  private final KeyComparator comparator;
  private final DigestSort byDigests;
  private final UnsafeRow leftRow;
  private final UnsafeRow rightRow;
  private @Nullable ComparisonSort byComparison;

  public LaterKeys(KeyComparator comparator, int fields, BlockStore store) {
    this.fields = fields;
    this.comparator = comparator;
    byDigests = new DigestSort(comparator.keys, store);
    leftRow = new UnsafeRow(fields);
    rightRow = new UnsafeRow(fields);
  }

  @Override
  public void sort(TiedGroup group, int wanted) {
    if (byComparison == null || !byComparison.group.equals(group)) {
      byComparison = new ComparisonSort(group, comparator, fields);
    }
    if (wanted <= group.size() / SELECTED_SHARE) {
      select(byComparison, wanted);
    } else {
      byDigests.sort(byComparison, group.size());
    }
  }

  /** Gathers the rows that beat the last one wanted so far, and sorts whenever they are as many. */
  private void select(ComparisonSort tied, int wanted) {
    int[] rows = tied.group.rows();
    int end = tied.group.size();
    if (tied.compare(rows[end - 1], rows[0]) < 0) {
      // Where each row beats those before it, none would be dropped.
      ArrayUtils.reverse(rows, 0, end);
    }
    byDigests.sort(tied, wanted);
    int kept = wanted;
    for (int next = wanted; next < end; next++) {
      if (tied.compare(rows[next], rows[wanted - 1]) < 0) {
        rows[kept++] = rows[next];
      }
      if (kept == 2 * wanted || (next == end - 1 && kept > wanted)) {
        tied.sort(0, kept);
        kept = wanted;
      }
    }
  }

  @Override
  public int compare(RowBatch left, RowBatch right) {
    RowSourceIterator.point(leftRow, left, 0);
    RowSourceIterator.point(rightRow, right, 0);
    return comparator.compare(leftRow, rightRow);
  }
}
