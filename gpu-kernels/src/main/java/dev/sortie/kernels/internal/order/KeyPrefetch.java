package dev.sortie.kernels.internal.order;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import java.util.List;

/**
 * Brings the keys of scattered rows into the cache before they are compared. Java cannot prefetch,
 * but reads that depend on nothing, in a loop with no branch, do as well.
 */
public final class KeyPrefetch {
  /** Rows whose cache misses overlap. */
  public static final int ROWS = 64;

  /** A comparison seldom gets further. */
  private static final int MOST_KEYS = 3;

  private final int[] rows = new int[ROWS];
  private final Table table;

  /** Written only so that the compiler keeps the reads. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  public KeyPrefetch(Table table) {
    this.table = table;
  }

  /** For the caller to fill. */
  public int[] rows() {
    return rows;
  }

  /** Reads the keys of the first {@code count} of the {@link #rows}. */
  public void touch(List<KeyColumn> keys, int firstKey, int count) {
    int sum = 0;
    for (int key = firstKey; key < Math.min(keys.size(), firstKey + MOST_KEYS); key++) {
      Column column = table.column(keys.get(key).column());
      sum += column.isVariable() ? touchBinaries(column, count) : touchNumbers(column, count);
    }
    touched = sum;
  }

  private int touchNumbers(Column column, int count) {
    long values = column.values();
    long width = column.width();
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += Memory.getByte(values + width * rows[i]);
    }
    return sum;
  }

  private int touchBinaries(Column column, int count) {
    long values = column.values();
    int sum = 0;
    for (int i = 0; i < count; i++) {
      sum += column.offset(rows[i]);
    }
    for (int i = 0; i < count; i++) {
      sum += Memory.getByte(values + column.offset(rows[i]));
    }
    return sum;
  }
}
