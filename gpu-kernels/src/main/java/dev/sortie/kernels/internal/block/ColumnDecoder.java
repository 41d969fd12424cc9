package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;

/**
 * Decodes columns of blocks into Arrow's layout. It may write up to {@link Column#PADDING} bytes
 * past the last value.
 */
public final class ColumnDecoder {
  private final BinaryReader binary = new BinaryReader();
  private int[] targets = new int[0];
  private byte[] decoded = new byte[0];

  /** Names binaries by ids of 2 bytes. */
  public interface BinaryIds {
    /** Returns -1 if it has no more ids. The empty binary's is 0. */
    int idOf(byte[] array, int from, int length);
  }

  /**
   * Writes a column of binaries as ids, and its nulls as {@link #append} does. Returns false if the
   * ids run out, or the binaries are coded.
   */
  public boolean writeIds(Block block, int index, BinaryIds ids, Column to) {
    StoredColumn stored = block.column(index);
    if (stored.encoding() == Encoding.WORDS) {
      return false;
    }
    binary.open(block.array(), stored, block.rows());
    for (int row = 0, rows = block.rows(); row < rows; row++) {
      int id = ids.idOf(block.array(), binary.sources[row], binary.lengths[row]);
      if (id < 0) {
        return false;
      }
      Memory.putShort(to.values() + 2L * row, (short) id);
    }
    if (stored.validity() != 0) {
      clearNulls(block.array(), stored.validity(), block.rows(), to.validity(), 0);
    }
    return true;
  }

  /**
   * Appends to a column that has so many rows. If the block has nulls, the column must have
   * validity, with all its later bits set.
   */
  public void append(Block block, int index, Column to, int row) {
    StoredColumn stored = block.column(index);
    if (stored.validity() != 0) {
      clearNulls(block.array(), stored.validity(), block.rows(), to.validity(), row);
    }
    long values = to.values() + (long) to.width() * row;
    if (to.isVariable()) {
      appendBinaries(block, stored, to, row);
    } else {
      unpack(block.array(), stored.integers(), block.rows(), values, to.width());
      if (stored.more() != null) {
        unpack(block.array(), stored.more(), block.rows(), values + 8, to.width());
      }
    }
  }

  private static void clearNulls(byte[] block, int at, int count, long bits, int to) {
    int step = PackedIntegers.MOST_SHIFTED_BITS;
    for (int done = 0; done < count; done += step) {
      long clear =
          ~Memory.getLong(block, at + done / 8) & ((1L << Math.min(step, count - done)) - 1);
      long word = bits + ((to + done) >>> 3);
      Memory.putLong(word, Memory.getLong(word) & ~(clear << ((to + done) & 7)));
    }
  }

  /** Garbage lands above each narrow value, where the next value overwrites it. */
  private static void unpack(byte[] block, PackedIntegers packed, int count, long to, long stride) {
    int first = packed.start();
    int bits = packed.bits();
    long mask = packed.mask();
    long base = packed.base();
    for (int i = 0, bit = 0; i < count; i++, bit += bits) {
      Memory.putLong(
          to + stride * i,
          (Memory.getLong(block, first + (bit >>> 3)) >>> (bit & 7) & mask) + base);
    }
  }

  private void appendBinaries(Block block, StoredColumn stored, Column to, int row) {
    int rows = block.rows();
    binary.open(block.array(), stored, rows);
    if (targets.length < rows) {
      targets = new int[binary.lengths.length];
    }
    int origin = to.offset(row);
    for (int i = 0, at = 0; i < rows; i++) {
      targets[i] = at;
      at += binary.lengths[i];
      Memory.putInt(to.offsets() + 4L * (row + i + 1), origin + at);
    }
    if (stored.encoding() == Encoding.BINARY) {
      Memory.copy(block.array(), stored.binary(), to.values() + origin, stored.binaryBytes());
      return;
    }
    if (decoded.length < stored.binaryBytes() + 8) {
      decoded = new byte[stored.binaryBytes() + stored.binaryBytes() / 4 + 8];
    }
    // Each binary overwrites the filling of the one before.
    binary.write(0, rows, decoded, targets);
    Memory.copy(decoded, 0, to.values() + origin, stored.binaryBytes());
  }
}
