package dev.sortie.internal.groups;

import dev.sortie.internal.rows.KeyRows;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Finds where sorted rows stop tying. It copies only their keys. */
public final class PeerDetector {
  private final KeyRows keys;
  private final UnsafeRow last;
  private boolean hasLast;

  /** Takes bound keys. */
  public PeerDetector(List<SortOrder> order) {
    keys = KeyRows.of(order, 0);
    last = UnsafeRow.createFromByteArray(0, order.size());
  }

  /** Whether the row ties with none that was shown before it. */
  public boolean startsGroup(InternalRow row) {
    UnsafeRow values = keys.evaluate(row);
    boolean starts = !hasLast || keys.ordering().compare(last, values) != 0;
    if (starts) {
      last.copyFrom(values);
      hasLast = true;
    }
    return starts;
  }

  void forget() {
    hasLast = false;
  }
}
