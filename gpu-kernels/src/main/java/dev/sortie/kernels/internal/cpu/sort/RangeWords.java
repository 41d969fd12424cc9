package dev.sortie.kernels.internal.cpu.sort;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Gives rows and range bounds words of up to 62 bits, such that a row and a bound whose words
 * differ compare as their words do.
 *
 * <p>The layout comes from the bounds alone. Each {@link CpuKeyField} is clamped to one below their
 * least value and one above their greatest, and the bytes that they all start with count as one
 * field.
 */
public final class RangeWords {
  /** The working memory that an instance needs. */
  public static final int BUFFER_BYTES = 8 * CpuKeyField.BLOCK_ROWS;

  private final List<KeyColumn> keys;
  private final Table bounds;
  private final long values;
  private final int[] rows = new int[CpuKeyField.BLOCK_ROWS];
  private final List<Part> parts = new ArrayList<>();
  private final boolean exact;
  private int bits;

  /** Reads a value for each of some rows into {@link #values}. */
  private interface WordReader {
    void read(Column column, int count);
  }

  /** A field's place in the word. Its code is the shifted value, clamped, less {@code below}. */
  private record Part(
      int key, WordReader reader, boolean ofValue, int shift, long below, long above, int bits) {}

  RangeWords(Table table, List<KeyColumn> keys, Table bounds, long buffer) {
    this.keys = keys;
    this.bounds = bounds;
    this.values = buffer;
    int key = 0;
    while (key < keys.size() && addKey(key, table.column(keys.get(key).column()))) {
      key++;
    }
    exact = key == keys.size();
  }

  /** Whether a row and a bound with the same word tie. */
  boolean exact() {
    return exact;
  }

  int bits() {
    return bits;
  }

  /**
   * Encodes up to {@link CpuKeyField#BLOCK_ROWS} rows of a table, given its column for each key.
   */
  void encode(List<Column> keyColumns, int from, int count, long[] words) {
    for (int i = 0; i < count; i++) {
      rows[i] = from + i;
    }
    Arrays.fill(words, 0, count, 0);
    for (Part part : parts) {
      Column column = keyColumns.get(part.key());
      part.reader().read(column, count);
      append(part, words, count);
      if (part.ofValue() && column.validity() != 0) {
        long earlier = -1L << part.bits();
        for (int i = 0; i < count; i++) {
          words[i] &= earlier | -CpuKeyField.bit(column.validity(), from + i);
        }
      }
    }
  }

  private void append(Part part, long[] words, int count) {
    long from = values;
    int shift = part.shift();
    int width = part.bits();
    long below = part.below();
    long above = part.above();
    for (int i = 0; i < count; i++) {
      long value = Math.min(above, Math.max(below, Words.get(from, i) >> shift));
      words[i] = words[i] << width | (value - below);
    }
  }

  /** Returns whether the whole key found room. */
  private boolean addKey(int key, Column rowColumn) {
    Column column = bounds.column(key);
    if ((column.validity() != 0 || rowColumn.validity() != 0)
        && !add(key, reader(CpuKeyField.NULLS, key, 0), false, 0, boundRows(column, true))) {
      return false;
    }
    int[] withValue = boundRows(column, false);
    if (withValue.length == 0) {
      return true;
    }
    if (column.isVariable()) {
      return addBytes(key, column, withValue);
    }
    return add(key, reader(CpuKeyField.NUMBER, key, 0), true, 0, withValue)
        && (column.width() < 16
            || add(key, reader(CpuKeyField.LOW_HALF, key, 0), true, 0, withValue));
  }

  private int[] boundRows(Column column, boolean withNulls) {
    return IntStream.range(0, bounds.rows()).filter(i -> withNulls || !column.isNull(i)).toArray();
  }

  private boolean addBytes(int key, Column column, int[] withValue) {
    long prefix = BinaryValues.address(column, withValue[0]);
    int common = Integer.MAX_VALUE;
    int longest = 0;
    for (int row : withValue) {
      int length = BinaryValues.length(column, row);
      common =
          BinaryValues.mismatch(
              prefix, BinaryValues.address(column, row), 0, Math.min(common, length));
      longest = Math.max(longest, length);
    }
    int rest = longest - common;
    int unusedBits = 64 - 8 * Math.min(rest, 8);
    return (common == 0 || add(key, prefixReader(key, prefix, common), true, 0, withValue))
        && (rest == 0
            || add(key, reader(CpuKeyField.CHUNK, key, common), true, unusedBits, withValue))
        && rest <= 8
        && add(key, reader(CpuKeyField.LENGTH, key, longest), true, 0, withValue);
  }

  private WordReader reader(CpuKeyField field, int key, int depth) {
    return (column, count) -> field.read(keys.get(key), column, depth, rows, count, values);
  }

  /** Reads 0 for the values that start with the prefix, and their side of it for the others. */
  private WordReader prefixReader(int key, long prefix, int prefixLength) {
    int direction = keys.get(key).descending() ? -1 : 1;
    return (column, count) -> {
      for (int i = 0; i < count; i++) {
        long value = BinaryValues.address(column, rows[i]);
        int shared = Math.min(prefixLength, BinaryValues.length(column, rows[i]));
        int at = BinaryValues.mismatch(value, prefix, 0, shared);
        long order =
            at < shared
                ? Byte.compareUnsigned(Memory.getByte(value + at), Memory.getByte(prefix + at))
                : shared - prefixLength;
        Words.put(values, i, order * direction);
      }
    };
  }

  /** Returns whether the field found room for all its bits from {@code leastShift} up. */
  private boolean add(
      int key, WordReader reader, boolean ofValue, int leastShift, int[] boundRows) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int from = 0; from < boundRows.length; from += rows.length) {
      int count = Math.min(rows.length, boundRows.length - from);
      System.arraycopy(boundRows, from, rows, 0, count);
      reader.read(bounds.column(key), count);
      for (int i = 0; i < count; i++) {
        min = Math.min(min, Words.get(values, i));
        max = Math.max(max, Words.get(values, i));
      }
    }
    for (int shift = leastShift; shift < 64; shift++) {
      long below = Math.max(Long.MIN_VALUE + 1, min >> shift) - 1;
      long above = Math.min(Long.MAX_VALUE - 1, max >> shift) + 1;
      int width = Words.bitLength(above - below);
      if (bits + width < 63) {
        parts.add(new Part(key, reader, ofValue, shift, below, above, width));
        bits += width;
        return shift == leastShift;
      }
    }
    return false;
  }
}
