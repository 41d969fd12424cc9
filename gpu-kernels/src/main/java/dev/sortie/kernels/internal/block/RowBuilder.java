package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes a block, or columns in Arrow's layout, straight into Spark's {@code UnsafeRow}s, in one
 * tight loop for each field.
 *
 * <pre>
 * row   | a bit for each field, set if it is null, in whole words | a slot of 8 bytes a field | binaries |
 * slot  a number, zero-extended; or for a binary | length: 4 | offset from the row's start: 4 |
 * </pre>
 *
 * <p>Binaries follow in the order of their fields, each filled up with zeros to whole words. A
 * 16-byte number is a binary that always takes 16 bytes: its shortest big-endian two's complement.
 * A null's slot is 0, except that such a number keeps its offset, and has 16 zeros there.
 */
public final class RowBuilder {
  /** The rows written in one sweep over the columns are few enough to stay in the nearest cache. */
  private static final int SWEEP_BYTES = 16 << 10;

  /** A row's length stops here, so that no sum of its binaries overflows. */
  private static final int MOST_MEASURED_BYTES = 1 << 30;

  private final int[] widths;
  private final BlockField[] ofBlocks;
  private final ColumnField[] ofColumns;
  private final int nullBitsBytes;
  private final int leastRowBytes;
  private FieldReader[] fields;
  private int[] lengths = new int[0];
  private int[] starts = new int[0];

  /** For each row, where its next binary goes. */
  private int[] cursors = new int[0];

  public RowBuilder(BlockSchema schema) {
    widths = IntStream.range(0, schema.rowColumns()).map(schema::width).toArray();
    ofBlocks = IntStream.of(widths).mapToObj(BlockField::new).toArray(BlockField[]::new);
    ofColumns = Stream.generate(ColumnField::new).limit(widths.length).toArray(ColumnField[]::new);
    fields = ofBlocks;
    nullBitsBytes = schema.nullBitsBytes();
    leastRowBytes = schema.leastRowBytes();
  }

  /**
   * Prepares for {@link #write}, and returns the bytes of each row, in an array that the next call
   * reuses.
   */
  public int[] measure(Block block) {
    for (int column = 0; column < widths.length; column++) {
      ofBlocks[column].open(block, column);
    }
    return measure(ofBlocks, block.rows());
  }

  /**
   * The same for columns. The caller must refuse a row of 1 GiB, which may be longer.
   *
   * @param dictionaries by column, for those that hold ids
   */
  public int[] measure(Table table, Map<Integer, BinaryDictionary> dictionaries) {
    for (int column = 0; column < widths.length; column++) {
      ofColumns[column].open(table.column(column), dictionaries.get(column), table.rows());
    }
    return measure(ofColumns, table.rows());
  }

  private int[] measure(FieldReader[] opened, int rows) {
    fields = opened;
    if (lengths.length < rows) {
      lengths = new int[Math.max(rows, Math.min(2 * lengths.length, Block.MAX_ROWS))];
      starts = new int[lengths.length];
      cursors = new int[lengths.length];
    }
    int[] sizes = lengths;
    Arrays.fill(sizes, 0, rows, leastRowBytes);
    for (int column = 0; column < widths.length; column++) {
      if (widths[column] == Column.VARIABLE) {
        int[] added = opened[column].lengths();
        for (int i = 0; i < rows; i++) {
          sizes[i] = Math.min(sizes[i] + ((added[i] + 7) & -8), MOST_MEASURED_BYTES);
        }
      }
    }
    return sizes;
  }

  /** Of one field's binaries in some of the measured rows. */
  public long binaryBytes(int field, int from, int to) {
    return Arrays.stream(fields[field].lengths(), from, to).asLongStream().sum();
  }

  /** Writes the next of the measured rows, at least one, one after another. */
  public void write(int from, int to, byte[] out, int start) {
    int slotsEnd = nullBitsBytes + 8 * widths.length;
    int end = start;
    for (int i = from; i < to; end += lengths[i++]) {
      starts[i] = end;
      cursors[i] = end + slotsEnd;
    }
    Objects.checkFromToIndex(start, end, out.length);
    int sweep = Math.max(16, (int) ((long) SWEEP_BYTES * (to - from) / Math.max(1, end - start)));
    for (int first = from; first < to; first += sweep) {
      writeSweep(out, first, Math.min(to, first + sweep));
    }
  }

  private void writeSweep(byte[] out, int from, int to) {
    for (int word = 0; word < nullBitsBytes; word += 8) {
      for (int i = from; i < to; i++) {
        Memory.putLong(out, starts[i] + word, 0);
      }
    }
    for (int column = 0; column < widths.length; column++) {
      FieldReader field = fields[column];
      int slot = nullBitsBytes + 8 * column;
      if (widths[column] == Column.VARIABLE) {
        field.writeBinaries(from, to, out, cursors);
        writeBinarySlots(field.lengths(), out, slot, from, to);
      } else if (widths[column] == BlockSchema.WIDE_DECIMAL_BYTES) {
        writeWideDecimals(field, out, slot, from, to);
      } else {
        field.writeNumbers(from, to, out, starts, slot);
      }
      if (field.hasNulls()) {
        writeNulls(field, column, out, slot, from, to);
      }
    }
  }

  private void writeBinarySlots(int[] binaryLengths, byte[] out, int slot, int from, int to) {
    int[] at = starts;
    int[] next = cursors;
    for (int i = from; i < to; i++) {
      Memory.putLong(out, at[i] + slot, (long) (next[i] - at[i]) << 32 | binaryLengths[i]);
      next[i] += (binaryLengths[i] + 7) & -8;
    }
  }

  private void writeWideDecimals(FieldReader field, byte[] out, int slot, int from, int to) {
    boolean hasNulls = field.hasNulls();
    for (int i = from; i < to; i++) {
      long valid = hasNulls ? -(field.validity(i) & 1) : -1;
      long low = field.lowHalf(i) & valid;
      long high = field.highHalf(i) & valid;
      long sign = high >> 63;
      int signBits =
          high != sign
              ? Long.numberOfLeadingZeros(high ^ sign)
              : 64 + Long.numberOfLeadingZeros(low ^ sign);
      int dropped = (signBits - 1) & -8;
      if (dropped >= 64) {
        high = low << dropped;
        low = 0;
      } else if (dropped > 0) {
        high = high << dropped | low >>> -dropped;
        low <<= dropped;
      }
      Memory.putLong(out, cursors[i], Long.reverseBytes(high));
      Memory.putLong(out, cursors[i] + 8, Long.reverseBytes(low));
      Memory.putLong(
          out, starts[i] + slot, (long) (cursors[i] - starts[i]) << 32 | (16 - dropped / 8));
      cursors[i] += BlockSchema.WIDE_DECIMAL_BYTES;
    }
  }

  private void writeNulls(FieldReader field, int column, byte[] out, int slot, int from, int to) {
    int word = 8 * (column >>> 6);
    long kept = widths[column] == BlockSchema.WIDE_DECIMAL_BYTES ? -1L << 32 : 0;
    int step = PackedIntegers.MOST_SHIFTED_BITS;
    for (int first = from; first < to; first += step) {
      long nulls = ~field.validity(first) & ((1L << Math.min(step, to - first)) - 1);
      for (; nulls != 0; nulls &= nulls - 1) {
        int at = starts[first + Long.numberOfTrailingZeros(nulls)];
        Memory.putLong(out, at + word, Memory.getLong(out, at + word) | 1L << column);
        Memory.putLong(out, at + slot, Memory.getLong(out, at + slot) & kept);
      }
    }
  }
}
