package dev.sortie.internal.aggregates;

import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.RowSourceIterator;
import java.util.List;
import java.util.NoSuchElementException;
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
  private final MarkedBatches sorted;
  private final BaseOrdering ranking;
  private final boolean laterWinsTies;

  /** Null unless a key is collated. */
  private final @Nullable UnsafeProjection firstKeys;

  private final JoinedRow joined = new JoinedRow();
  private final UnsafeRow rival;
  private final UnsafeRow inBatch;

  /** Holds a group's best row once its batch has gone. */
  private final UnsafeRow copy;

  private int next;
  private boolean hasEnded;

  BestRows(OneRow choice, Iterator<InternalRow> rows) {
    int fields = choice.layout().fields();
    sorted = new MarkedBatches(rows, fields, choice.keys(), List.of());
    ranking = RowLayout.orderingOf(choice.rankingKeys());
    laterWinsTies = choice.laterWinsTies();
    firstKeys = choice.hasCollatedKey() ? choice.grouping() : null;
    rival = new UnsafeRow(fields);
    inBatch = new UnsafeRow(fields);
    copy = UnsafeRow.createFromByteArray(0, fields);
  }

  @Override
  public boolean hasNext() {
    if (!hasEnded && next == sorted.batch().rows()) {
      hasEnded = !sorted.next();
      next = 0;
    }
    return !hasEnded;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException("There are no more groups");
    }
    RowSourceIterator.point(inBatch, sorted.batch(), next++);
    UnsafeRow keys = firstKeys == null ? null : firstKeys.apply(inBatch);
    boolean isCopied = false;
    while (true) {
      if (!isCopied && next == sorted.batch().rows()) {
        copy.copyFrom(inBatch);
        isCopied = true;
      }
      UnsafeRow best = isCopied ? copy : inBatch;
      if (!hasNext() || MarkedBatches.startsGroup(sorted.marks()[next])) {
        return keys == null ? best : joined.apply(best, keys);
      }
      RowSourceIterator.point(rival, sorted.batch(), next);
      if (ranking.compare(rival, best) < (laterWinsTies ? 1 : 0)) {
        RowSourceIterator.point(inBatch, sorted.batch(), next);
        isCopied = false;
      }
      next++;
    }
  }
}
