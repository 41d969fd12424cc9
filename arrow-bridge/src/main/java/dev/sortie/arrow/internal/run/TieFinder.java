package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.KeyPrefetch;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Finds the rows that a back end has left tied, and has a {@link TieOrder} order them in place.
 *
 * @param keys what the back end orders by
 * @param hasOrigins whether a table's last column says where each row stands in the input
 */
public record TieFinder(TieOrder breaker, List<KeyColumn> keys, boolean hasOrigins) {
  /** A row's number, and half as much for a merge sort of the numbers. */
  private static final int BYTES_PER_ROW = 6;

  /** Rearranges an order of all the table's rows, so that the first so many are in their places. */
  void resolve(BlockStore store, Table table, RunBlocks run, long spans, long order, int wanted) {
    TiedGroup group =
        new TiedGroup(
            run,
            row -> Memory.getLong(spans + 8L * row),
            hasOrigins ? row -> origin(table, row) : null);
    KeyPrefetch prefetch = new KeyPrefetch(table);
    int count = table.rows();
    for (int from = 0, to = 1; from < wanted; to++) {
      if (to % KeyPrefetch.ROWS == 0) {
        int some = Math.min(KeyPrefetch.ROWS, count - to);
        read(order + 4L * to, prefetch.rows(), some);
        prefetch.touch(keys, 0, some);
      }
      if (to == count || differsFromLast(table, order + 4L * to)) {
        if (to - from > 1) {
          sort(store, group, order + 4L * from, to - from, Math.min(to, wanted) - from);
        }
        from = to;
      }
    }
    store.reserve(-(long) BYTES_PER_ROW * group.rows.length);
  }

  /**
   * Orders rows that all tie, and so need no table. It reserves heap, of which the caller gives
   * back 4 bytes a row once it has dropped the result.
   */
  int[] order(BlockStore store, RunBlocks run, IntToLongFunction spans, int count) {
    store.reserve((long) BYTES_PER_ROW * count);
    TiedGroup group =
        new TiedGroup(
            run, spans, hasOrigins ? row -> run.lastStoredKey(spans.applyAsLong(row)) : null);
    group.rows = IntStream.range(0, count).toArray();
    group.size = count;
    breaker.sort(group, count);
    store.reserve((long) (Integer.BYTES - BYTES_PER_ROW) * count);
    return group.rows;
  }

  private boolean differsFromLast(Table table, long place) {
    return RowOrder.compare(keys, table, Memory.getInt(place - 4), table, Memory.getInt(place))
        != 0;
  }

  private void sort(BlockStore store, TiedGroup group, long order, int size, int wanted) {
    if (group.rows.length < size) {
      store.reserve((long) BYTES_PER_ROW * (size - group.rows.length));
      group.rows = new int[size];
    }
    group.size = size;
    read(order, group.rows, size);
    breaker.sort(group, wanted);
    for (int i = 0; i < wanted; i++) {
      Memory.putInt(order + 4L * i, group.rows[i]);
    }
  }

  private static void read(long order, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      rows[i] = Memory.getInt(order + 4L * i);
    }
  }

  /** Compares two rows as {@link #resolve} orders them. It reads them only if their keys tie. */
  public int compare(
      Table left,
      int i,
      Supplier<RowBatch> leftRow,
      Table right,
      int j,
      Supplier<RowBatch> rightRow) {
    int order = RowOrder.compare(keys, left, i, right, j);
    if (order == 0) {
      order = breaker.compare(leftRow.get(), rightRow.get());
    }
    return order != 0 || !hasOrigins ? order : Long.compare(origin(left, i), origin(right, j));
  }

  private long origin(Table table, int row) {
    return Memory.getLong(table.column(table.columns().size() - 1).values() + 8L * row);
  }
}
