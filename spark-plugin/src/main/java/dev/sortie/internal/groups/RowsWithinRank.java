package dev.sortie.internal.groups;

import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.rows.RowSourceIterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** The sorted rows whose rank in their group is within a limit. */
final class RowsWithinRank extends AbstractIterator<InternalRow> {
  private final RankLimit limit;
  private final MarkedBatches sorted;
  private final RowPlace place = new RowPlace();
  private final UnsafeRow row;
  private int next;
  private boolean isFound;
  private boolean hasEnded;

  RowsWithinRank(RankLimit limit, Iterator<InternalRow> rows) {
    this.limit = limit;
    int fields = limit.layout().fields();
    List<Expression> keys = limit.layout().eagerKeys().stream().map(SortOrder::child).toList();
    int groupKeys = limit.groupKeys();
    int compared = limit.ranking().countsPeersAlike() ? keys.size() : groupKeys;
    sorted =
        new MarkedBatches(
            rows, fields, keys.subList(0, groupKeys), keys.subList(groupKeys, compared));
    row = new UnsafeRow(fields);
  }

  @Override
  public boolean hasNext() {
    while (!isFound && !hasEnded) {
      if (next == sorted.batch().rows()) {
        hasEnded = !sorted.next();
        next = 0;
      } else {
        place.advance(sorted.marks()[next++]);
        isFound = place.rank(limit.ranking()) <= limit.lastRank();
        hasEnded = !isFound && limit.groupKeys() == 0;
      }
    }
    return isFound;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException("No more rows are within the limit");
    }
    isFound = false;
    RowSourceIterator.point(row, sorted.batch(), next - 1);
    return row;
  }
}
