package dev.sortie.kernels.internal.order;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import java.util.List;

/** Compares single rows on the host. This is the order that every back end must produce. */
public final class RowOrder {
  private RowOrder() {}

  /** Compares two rows of tables that hold their keys in the same columns. */
  public static int compare(List<KeyColumn> keys, Table left, int i, Table right, int j) {
    return compareFrom(0, keys, left, i, right, j);
  }

  /** The same, for rows that are known to tie before this key. */
  public static int compareFrom(
      int firstKey, List<KeyColumn> keys, Table left, int i, Table right, int j) {
    for (int k = firstKey; k < keys.size(); k++) {
      KeyColumn key = keys.get(k);
      int order = compare(key, left.column(key.column()), i, right.column(key.column()), j);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }

  public static int compare(KeyColumn key, Column left, int i, Column right, int j) {
    boolean leftNull = left.isNull(i);
    boolean rightNull = right.isNull(j);
    if (leftNull || rightNull) {
      return leftNull == rightNull ? 0 : leftNull == key.nullsFirst() ? -1 : 1;
    }
    int width = left.width();
    long a = left.values() + (long) width * i;
    long b = right.values() + (long) width * j;
    int order =
        switch (key.kind()) {
          case SIGNED ->
              width == 16 ? compare128(a, b) : Long.compare(top(a, width), top(b, width));
          case UNSIGNED -> Long.compareUnsigned(top(a, width), top(b, width));
          case FLOAT -> Double.compare(floating(a, width), floating(b, width));
          case BYTES -> compareBytes(left, i, right, j);
        };
    return key.descending() ? -order : order;
  }

  /** The value moved to the top of a word, where its sign bit is the word's. */
  private static long top(long address, int width) {
    return Memory.getLong(address) << (64 - 8 * width);
  }

  private static int compare128(long a, long b) {
    int high = Long.compare(Memory.getLong(a + 8), Memory.getLong(b + 8));
    return high != 0 ? high : Long.compareUnsigned(Memory.getLong(a), Memory.getLong(b));
  }

  /** Adding zero turns -0.0 into 0.0. */
  private static double floating(long address, int width) {
    return 0.0
        + (width == 4
            ? Float.intBitsToFloat(Memory.getInt(address))
            : Double.longBitsToDouble(Memory.getLong(address)));
  }

  private static int compareBytes(Column left, int i, Column right, int j) {
    long a = left.values() + left.offset(i);
    long b = right.values() + right.offset(j);
    int leftLength = left.offset(i + 1) - left.offset(i);
    int rightLength = right.offset(j + 1) - right.offset(j);
    int shared = Math.min(leftLength, rightLength);
    for (int at = 0; at < shared; at += 8) {
      long x = Memory.getLong(a + at);
      long y = Memory.getLong(b + at);
      if (x != y) {
        if (at + (Long.numberOfTrailingZeros(x ^ y) >>> 3) >= shared) {
          break;
        }
        return Long.compareUnsigned(Long.reverseBytes(x), Long.reverseBytes(y));
      }
    }
    return Integer.compare(leftLength, rightLength);
  }
}
