package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Orders rows in one counting pass where their keys have few distinct values, however long those
 * are, as under a partitioned write. Other keys show themselves within a few hundred rows.
 */
public final class FewValues {
  private static final int MIN_ROWS = 4096;
  private static final int MAX_VALUES = 256;
  private static final int MAX_COMBINATIONS = 4096;
  private static final int SLOT_BITS = 12;
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Longer binaries take longer to hash than to tell apart by their first bytes. */
  private static final int MAX_BINARY_BYTES = 64;

  private final Column column;

  /** For each slot, its value's id, of which 0 is that of null and of no value. */
  private final short[] slots = new short[1 << SLOT_BITS];

  /** By id: a number itself, or a binary's hash. */
  private final long[] words = new long[MAX_VALUES + 1];

  /** By id, one row that has the value. */
  private final int[] examples = new int[MAX_VALUES + 1];

  private int values = 1;

  private FewValues(Column column) {
    this.column = column;
    examples[0] = -1;
  }

  /**
   * Lists the rows in order, or returns false if the keys have too many values.
   *
   * @param spare 8 bytes a row
   */
  public static boolean order(Table table, List<KeyColumn> keys, long order, long spare) {
    int rows = table.rows();
    if (rows < MIN_ROWS || keys.isEmpty()) {
      return false;
    }
    long ids = spare + 4L * rows;
    int combinations = 1;
    for (int k = 0; k < keys.size(); k++) {
      FewValues key = new FewValues(table.column(keys.get(k).column()));
      if (key.column.width() > Long.BYTES
          || !key.identify(rows, ids)
          || combinations * key.values > MAX_COMBINATIONS) {
        return false;
      }
      key.appendRanks(keys.get(k), ids, rows, k == 0 ? 0 : key.values, spare);
      combinations *= key.values;
    }
    Partition.place(spare, rows, combinations, spare);
    Partition.invert(spare, rows, order);
    return true;
  }

  private boolean identify(int rows, long ids) {
    for (int row = 0; row < rows; row++) {
      int id = 0;
      if (column.isNull(row)) {
        examples[0] = row;
      } else if ((id = idOf(row)) < 0) {
        return false;
      }
      Memory.putInt(ids + 4L * row, id);
    }
    return true;
  }

  private int idOf(int row) {
    int width = column.width();
    if (width == Column.VARIABLE && BinaryValues.length(column, row) > MAX_BINARY_BYTES) {
      return -1;
    }
    long word =
        width == Column.VARIABLE
            ? hash(row)
            : Memory.getLong(column.values() + (long) width * row) << (64 - 8 * width);
    int slot = (int) (((word ^ word >>> 32) * MULTIPLIER) >>> (64 - SLOT_BITS));
    for (int id = slots[slot]; id != 0; id = slots[slot]) {
      if (words[id] == word && (width != Column.VARIABLE || isSameBinary(row, examples[id]))) {
        return id;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    if (values > MAX_VALUES) {
      return -1;
    }
    slots[slot] = (short) values;
    words[values] = word;
    examples[values] = row;
    return values++;
  }

  /** For short binaries, the Parquet writer's stronger hash makes the pass up to a fifth slower. */
  private long hash(int row) {
    long address = BinaryValues.address(column, row);
    int length = BinaryValues.length(column, row);
    long hash = length;
    for (int at = 0; at < length; at += 8) {
      hash =
          Long.rotateLeft(hash * MULTIPLIER, 29)
              ^ Memory.getLong(address + at) << (64 - 8 * Math.min(8, length - at));
    }
    return hash;
  }

  private boolean isSameBinary(int row, int other) {
    int length = BinaryValues.length(column, row);
    return length == BinaryValues.length(column, other)
        && BinaryValues.mismatch(
                BinaryValues.address(column, row), BinaryValues.address(column, other), 0, length)
            == length;
  }

  /** Values that differ can still tie, as the two zeros do, and then share a rank. */
  private void appendRanks(KeyColumn key, long ids, int rows, int scale, long ranks) {
    Comparator<Integer> byValue =
        (a, b) -> RowOrder.compare(key, column, examples[a], column, examples[b]);
    List<Integer> sorted =
        IntStream.range(0, values).filter(id -> examples[id] >= 0).boxed().sorted(byValue).toList();
    int[] rank = new int[values];
    for (int i = 1; i < sorted.size(); i++) {
      rank[sorted.get(i)] =
          byValue.compare(sorted.get(i - 1), sorted.get(i)) == 0 ? rank[sorted.get(i - 1)] : i;
    }
    for (int row = 0; row < rows; row++) {
      long at = ranks + 4L * row;
      Memory.putInt(at, Memory.getInt(at) * scale + rank[Memory.getInt(ids + 4L * row)]);
    }
  }
}
