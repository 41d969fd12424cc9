package dev.sortie.internal.sort;

import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.kernels.internal.order.GroupCut;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a sort's tasks are to do.
 *
 * @param limit how many rows each partition keeps: at least 1, or {@link #ALL_ROWS}
 * @param stopsAtLimit whether to read only the first {@code limit} rows
 * @param groups the only rows that its reader wants, if that is a group limit
 */
public record SortSpec(
    RowLayout layout,
    OperatorSetup setup,
    long limit,
    boolean stopsAtLimit,
    @Nullable GroupCut groups)
    implements Serializable {
  static final long ALL_ROWS = Long.MAX_VALUE;

  public static SortSpec ofAllRows(RowLayout layout, OperatorSetup setup) {
    return new SortSpec(layout, setup, ALL_ROWS, false, null);
  }

  public static SortSpec ofFirstRows(
      RowLayout layout, OperatorSetup setup, long limit, boolean stopsAtLimit) {
    return new SortSpec(layout, setup, limit, stopsAtLimit, null);
  }

  public SortSpec wantingOnly(GroupCut selection) {
    return new SortSpec(layout, setup, limit, stopsAtLimit, selection);
  }

  /** A selection of groups needs all of its keys to be eager, so it does not carry over. */
  SortSpec withLayout(RowLayout other) {
    return new SortSpec(other, setup, limit, stopsAtLimit, null);
  }

  boolean isTopK() {
    return limit != ALL_ROWS;
  }

  long rowsToRead() {
    return stopsAtLimit ? limit : ALL_ROWS;
  }

  /**
   * The same with the eager keys that a task is to use. Spark's top-k evaluates even the first key
   * only when it compares two rows.
   */
  SortSpec forTask() {
    if (groups != null) {
      return this;
    }
    return withLayout((isTopK() ? layout.withCheapEagerKeys() : layout).withShortEagerKeys());
  }
}
