package dev.sortie.internal.aggregates;

import dev.sortie.internal.rows.KeyRows;
import dev.sortie.internal.rows.RowLayout;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * Gives the wanted row of each group of sorted rows. Under a collation the group's keys are those
 * of its first row, so they follow the wanted row's fields.
 */
final class BestRows extends AbstractIterator<InternalRow> {
  private final Iterator<InternalRow> rows;
  private final UnsafeProjection grouping;
  private final BaseOrdering ranking;
  private final boolean laterWinsTies;

  /** Null where the keys of a group have the same bytes. */
  private final @Nullable BaseOrdering collation;

  private final UnsafeRow best;
  private final UnsafeRow group;
  private final InternalRow output;

  /** The first row of the next group, and its keys, if it has been read. */
  private @Nullable UnsafeRow ahead;

  private @Nullable UnsafeRow keysAhead;

  BestRows(OneRow choice, Iterator<InternalRow> rows) {
    this.rows = rows;
    grouping = choice.grouping();
    ranking = RowLayout.orderingOf(choice.rankingKeys());
    laterWinsTies = choice.laterWinsTies();
    collation =
        choice.hasCollatedKey()
            ? KeyRows.orderingOfValues(choice.layout().allKeys().subList(0, choice.groupKeys()))
            : null;
    best = UnsafeRow.createFromByteArray(0, choice.layout().fields());
    group = UnsafeRow.createFromByteArray(0, choice.groupKeys());
    output = collation == null ? best : new JoinedRow(best, group);
  }

  @Override
  public boolean hasNext() {
    return ahead != null || rows.hasNext();
  }

  @Override
  public InternalRow next() {
    if (ahead == null) {
      ahead = (UnsafeRow) rows.next();
      keysAhead = grouping.apply(ahead);
    }
    best.copyFrom(ahead);
    group.copyFrom(keysAhead);
    ahead = null;
    while (ahead == null && rows.hasNext()) {
      UnsafeRow row = (UnsafeRow) rows.next();
      UnsafeRow keys = grouping.apply(row);
      if (collation == null ? !keys.equals(group) : collation.compare(keys, group) != 0) {
        ahead = row;
        keysAhead = keys;
      } else if (ranking.compare(row, best) < (laterWinsTies ? 1 : 0)) {
        best.copyFrom(row);
      }
    }
    return output;
  }
}
