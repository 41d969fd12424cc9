package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.List;

/**
 * Packs the next bits of a segment's keys into its words, above the row numbers.
 *
 * <pre>
 * 63                                 low        rowBits          0
 * | field | field | top of a field    | zeros   | row            |
 * </pre>
 *
 * <p>A {@link CpuKeyField} takes only the bits in which the segment's rows differ: none if it is
 * constant, as the nulls of a column without any are. A number that is cut short is read again for
 * each segment that still ties, where its range is narrower.
 */
final class KeyPacker {
  /** The depth before a key's value, where its nulls are told apart. */
  static final int START = -1;

  /** With this many more bits than the count has, ties are too rare to read another field for. */
  private static final int SURPLUS_BITS = 14;

  private final int[] rows = new int[CpuKeyField.BLOCK_ROWS];
  private final List<KeyColumn> keys;
  private final Table table;
  private final int rowBits;
  private final long rowMask;

  private long words;
  private long values;
  private int count;
  private int low;
  private int key;
  private int depth;

  // Of the field last read.
  private long min;
  private long max;
  private long differences;
  private int shortest;
  private int longest;

  KeyPacker(Table table, List<KeyColumn> keys) {
    this.table = table;
    this.keys = keys;
    rowBits = Words.bitLength(table.rows());
    rowMask = Words.lowBits(rowBits);
  }

  long rowMask() {
    return rowMask;
  }

  /** The lowest key bit of the words just packed; 64 if all their rows tie on every key. */
  int low() {
    return low;
  }

  /** The first key that the words just packed do not wholly hold. */
  int key() {
    return key;
  }

  /** The bytes of that key that they hold, or {@link #START}. */
  int depth() {
    return depth;
  }

  /** Packs words whose rows tie up to the given depth in the given key. */
  void pack(long words, long spare, int count, int key, int depth) {
    this.words = words;
    this.values = spare;
    this.count = count;
    this.key = key;
    this.depth = depth;
    low = 64;
    int enough = Math.max(rowBits, 64 - Words.bitLength(count) - SURPLUS_BITS);
    boolean more = true;
    while (more && this.key < keys.size() && low > enough) {
      more = packNextField();
    }
  }

  /** Returns whether another field may follow in the same words. */
  private boolean packNextField() {
    Column column = table.column(keys.get(key).column());
    if (depth == START) {
      if (column.validity() != 0) {
        read(CpuKeyField.NULLS, column, 0);
        packNumber();
      }
      depth = 0;
      return true;
    }
    int standIn = firstRowWithValue(column);
    if (standIn < 0) {
      return nextKey();
    }
    if (column.isVariable()) {
      return packBytes(column, standIn);
    }
    read(depth == 0 ? CpuKeyField.NUMBER : CpuKeyField.LOW_HALF, column, standIn);
    if (!packNumber()) {
      return false;
    }
    depth += 8;
    return depth < column.width() || nextKey();
  }

  private boolean nextKey() {
    key++;
    depth = START;
    return true;
  }

  private boolean packBytes(Column column, int standIn) {
    read(CpuKeyField.CHUNK, column, standIn);
    boolean constant = differences == 0;
    if (!constant) {
      int high = Words.bitLength(differences);
      int dead = Long.numberOfTrailingZeros(differences);
      int shift = Math.max(dead, high - (low - rowBits));
      append(high == 64 ? Long.MIN_VALUE : min & ~Words.lowBits(high), shift, high - shift);
      if (shift > dead) {
        advance((64 - shift) / 8);
        return false;
      }
    }
    advance(8);
    if (depth == longest) {
      return (shortest == longest || packLengths(column, standIn)) && nextKey();
    }
    if (constant && shortest <= depth) {
      // Zeros hide where values end. Set those apart, or a long value would drag them along.
      packLengths(column, standIn);
      return false;
    }
    if (constant) {
      skipCommonPrefix(column, standIn);
    }
    return true;
  }

  private void advance(int bytes) {
    depth += Math.min(bytes, longest - depth);
  }

  private boolean packLengths(Column column, int standIn) {
    read(CpuKeyField.LENGTH, column, standIn);
    return packNumber();
  }

  /** Looks ahead in doubling steps, so that the work is in proportion to the bytes skipped. */
  private void skipCommonPrefix(Column column, int standIn) {
    long reference = BinaryValues.address(column, standIn);
    for (long step = 64; depth < shortest; step *= 2) {
      int stepEnd = (int) Math.min(shortest, depth + step);
      int common = stepEnd;
      for (int i = 0; i < count && common > depth; i++) {
        int row = row(i);
        if (!column.isNull(row)) {
          common =
              BinaryValues.mismatch(reference, BinaryValues.address(column, row), depth, common);
        }
      }
      depth = common;
      if (common < stepEnd) {
        return;
      }
    }
  }

  /** Returns whether all the live bits of the field found room. */
  private boolean packNumber() {
    if (differences == 0) {
      return true;
    }
    int high = Words.bitLength(max - min);
    int dead = Long.numberOfTrailingZeros(differences);
    int shift = Math.max(dead, high - (low - rowBits));
    if (shift < high) {
      append(min, shift, high - shift);
    }
    return shift == dead;
  }

  private void append(long base, int shift, int bits) {
    long keep = low == 64 ? rowMask : -1;
    low -= bits;
    int position = low;
    long to = words;
    long from = values;
    for (int i = 0, n = count; i < n; i++) {
      Words.put(
          to, i, (Words.get(to, i) & keep) | (Words.get(from, i) - base) >>> shift << position);
    }
  }

  private int row(int index) {
    return (int) (Words.get(words, index) & rowMask);
  }

  private int firstRowWithValue(Column column) {
    for (int i = 0; i < count; i++) {
      if (!column.isNull(row(i))) {
        return row(i);
      }
    }
    return -1;
  }

  /** Null rows take the value of {@code standIn}, so that they tie and widen no range. */
  private void read(CpuKeyField field, Column column, int standIn) {
    min = Long.MAX_VALUE;
    max = Long.MIN_VALUE;
    differences = 0;
    shortest = Integer.MAX_VALUE;
    longest = 0;
    for (int from = 0; from < count; from += rows.length) {
      int block = Math.min(rows.length, count - from);
      listRows(
          words + 8L * from, block, field == CpuKeyField.NULLS ? 0 : column.validity(), standIn);
      field.read(keys.get(key), column, depth, rows, block, values + 8L * from);
      measure(values + 8L * from, block);
      if (field == CpuKeyField.CHUNK) {
        measureLengths(column, block);
      }
    }
  }

  private void listRows(long from, int block, long validity, int standIn) {
    int[] list = rows;
    int mask = (int) rowMask;
    for (int i = 0; i < block; i++) {
      list[i] = (int) Words.get(from, i) & mask;
    }
    if (validity != 0) {
      for (int i = 0; i < block; i++) {
        list[i] = standIn ^ ((list[i] ^ standIn) & -CpuKeyField.bit(validity, list[i]));
      }
    }
  }

  private void measure(long from, int block) {
    long first = Words.get(values, 0);
    long least = min;
    long greatest = max;
    long differing = differences;
    for (int i = 0; i < block; i++) {
      long value = Words.get(from, i);
      least = Math.min(least, value);
      greatest = Math.max(greatest, value);
      differing |= value ^ first;
    }
    min = least;
    max = greatest;
    differences = differing;
  }

  private void measureLengths(Column column, int block) {
    int least = shortest;
    int greatest = longest;
    for (int i = 0; i < block; i++) {
      int length = BinaryValues.length(column, rows[i]);
      least = Math.min(least, length);
      greatest = Math.max(greatest, length);
    }
    shortest = least;
    longest = greatest;
  }
}
