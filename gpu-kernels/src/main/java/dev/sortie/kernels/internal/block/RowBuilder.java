package dev.sortie.kernels.internal.block;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a block straight into Spark's {@code UnsafeRow}s, in one tight loop for each column.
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

  private final int[] widths;
  private final @Nullable BinaryReader[] binaries;
  private final int nullBitsBytes;
  private final int leastRowBytes;
  private int[] lengths = new int[0];
  private int[] starts = new int[0];

  /** For each row, where its next binary goes. */
  private int[] cursors = new int[0];

  public RowBuilder(BlockSchema schema) {
    widths = IntStream.range(0, schema.rowColumns()).map(schema::width).toArray();
    binaries = new BinaryReader[widths.length];
    for (int column = 0; column < widths.length; column++) {
      binaries[column] = widths[column] == Column.VARIABLE ? new BinaryReader() : null;
    }
    nullBitsBytes = schema.nullBitsBytes();
    leastRowBytes = schema.leastRowBytes();
  }

  /**
   * Prepares for {@link #write}, and returns the bytes of each row, in an array that the next call
   * reuses.
   */
  public int[] measure(Block block) {
    int rows = block.rows();
    if (lengths.length < rows) {
      lengths = new int[Math.max(rows, Math.min(2 * lengths.length, Block.MAX_ROWS))];
      starts = new int[lengths.length];
      cursors = new int[lengths.length];
    }
    int[] sizes = lengths;
    Arrays.fill(sizes, 0, rows, leastRowBytes);
    for (int column = 0; column < widths.length; column++) {
      BinaryReader binary = binaries[column];
      if (binary != null) {
        binary.open(block.array(), block.column(column), rows);
        int[] added = binary.lengths;
        for (int i = 0; i < rows; i++) {
          sizes[i] += (added[i] + 7) & -8;
        }
      }
    }
    return sizes;
  }

  /** Writes the rows of the block that was just measured, one after another. */
  public void write(Block block, byte[] out, int start) {
    int rows = block.rows();
    Objects.checkFromIndexSize(start, block.rowBytes(), out.length);
    int slotsEnd = nullBitsBytes + 8 * widths.length;
    for (int i = 0, at = start; i < rows; at += lengths[i++]) {
      starts[i] = at;
      cursors[i] = at + slotsEnd;
    }
    int sweep = Math.max(16, (int) ((long) SWEEP_BYTES * rows / Math.max(1, block.rowBytes())));
    for (int from = 0; from < rows; from += sweep) {
      writeSweep(block, out, from, Math.min(rows, from + sweep));
    }
  }

  private void writeSweep(Block block, byte[] out, int from, int to) {
    for (int word = 0; word < nullBitsBytes; word += 8) {
      for (int i = from; i < to; i++) {
        Memory.putLong(out, starts[i] + word, 0);
      }
    }
    for (int column = 0; column < widths.length; column++) {
      StoredColumn stored = block.column(column);
      int slot = nullBitsBytes + 8 * column;
      BinaryReader binary = binaries[column];
      if (binary != null) {
        binary.write(from, to, out, cursors);
        writeBinarySlots(binary.lengths, out, slot, from, to);
      } else if (widths[column] == BlockSchema.WIDE_DECIMAL_BYTES) {
        writeWideDecimals(block.array(), stored, out, slot, from, to);
      } else {
        writeNumbers(block.array(), stored.integers(), widths[column], out, slot, from, to);
      }
      if (stored.validity() != 0) {
        writeNulls(block.array(), stored, column, out, slot, from, to);
      }
    }
  }

  private void writeNumbers(
      byte[] in, PackedIntegers packed, int width, byte[] out, int slot, int from, int to) {
    int[] at = starts;
    int first = packed.start();
    int bits = packed.bits();
    long mask = packed.mask();
    long base = packed.base();
    long own = -1L >>> (64 - 8 * width);
    for (int i = from, bit = from * bits; i < to; i++, bit += bits) {
      Memory.putLong(
          out,
          at[i] + slot,
          ((Memory.getLong(in, first + (bit >>> 3)) >>> (bit & 7) & mask) + base) & own);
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

  private void writeWideDecimals(
      byte[] in, StoredColumn stored, byte[] out, int slot, int from, int to) {
    PackedIntegers highHalves = requireNonNull(stored.more());
    for (int i = from; i < to; i++) {
      long valid = stored.validity() == 0 ? -1 : -stored.isValid(in, i);
      long low = stored.integers().get(in, i) & valid;
      long high = highHalves.get(in, i) & valid;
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

  private void writeNulls(
      byte[] in, StoredColumn stored, int column, byte[] out, int slot, int from, int to) {
    int word = 8 * (column >>> 6);
    long kept = widths[column] == BlockSchema.WIDE_DECIMAL_BYTES ? -1L << 32 : 0;
    for (int i = from; i < to; i++) {
      long valid = stored.isValid(in, i);
      int at = starts[i];
      Memory.putLong(out, at + word, Memory.getLong(out, at + word) | (valid ^ 1) << column);
      Memory.putLong(out, at + slot, Memory.getLong(out, at + slot) & (-valid | kept));
    }
  }
}
