package dev.sortie.kernels.internal.block;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;

/** A field that is read from a block's column. */
final class BlockField implements FieldReader {
  private final int width;
  private final BinaryReader binaries = new BinaryReader();
  private byte[] block = new byte[0];

  @SuppressWarnings("NullAway.Init") // Set by open.
  private StoredColumn column;

  BlockField(int width) {
    this.width = width;
  }

  void open(Block source, int index) {
    block = source.array();
    column = source.column(index);
    if (width == Column.VARIABLE) {
      binaries.open(block, column, source.rows());
    }
  }

  @Override
  public boolean hasNulls() {
    return column.validity() != 0;
  }

  @Override
  public long validity(int row) {
    return Memory.getLong(block, column.validity() + (row >>> 3)) >>> (row & 7);
  }

  @Override
  public void writeNumbers(int from, int to, byte[] out, int[] rowStarts, int slot) {
    byte[] in = block;
    PackedIntegers packed = column.integers();
    int first = packed.start();
    int bits = packed.bits();
    long mask = packed.mask();
    long base = packed.base();
    long own = -1L >>> (64 - 8 * width);
    for (int i = from, bit = from * bits; i < to; i++, bit += bits) {
      Memory.putLong(
          out,
          rowStarts[i] + slot,
          ((Memory.getLong(in, first + (bit >>> 3)) >>> (bit & 7) & mask) + base) & own);
    }
  }

  @Override
  public long lowHalf(int row) {
    return column.integers().get(block, row);
  }

  @Override
  public long highHalf(int row) {
    return requireNonNull(column.more()).get(block, row);
  }

  @Override
  public int[] lengths() {
    return binaries.lengths;
  }

  @Override
  public void writeBinaries(int from, int to, byte[] out, int[] targets) {
    binaries.write(from, to, out, targets);
  }
}
