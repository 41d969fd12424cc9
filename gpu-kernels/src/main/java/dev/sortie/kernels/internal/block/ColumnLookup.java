package dev.sortie.kernels.internal.block;

import static java.util.Objects.requireNonNull;

/** Reads single values of one column of a block, in any order. */
public final class ColumnLookup {
  /** The heap that it takes for each row of a column of binaries. */
  public static final int BINARY_ROW_BYTES = 8;

  private final byte[] array;
  private final StoredColumn column;
  private final int[] starts;
  private final int[] lengths;

  public ColumnLookup(Block block, int index) {
    array = block.array();
    column = block.column(index);
    if (column.encoding() == Encoding.WORDS) {
      throw new IllegalArgumentException("Coded words can only be read in order");
    }
    BinaryReader binary = new BinaryReader();
    if (column.encoding() != Encoding.NUMBERS) {
      binary.open(array, column, block.rows());
    }
    starts = binary.sources;
    lengths = binary.lengths;
  }

  /** 1 if the row is null, and otherwise 0. */
  public long nullBit(int row) {
    return column.validity() == 0 ? 0 : column.isValid(array, row) ^ 1;
  }

  /** In the low bytes, or the low half of a 16-byte number. */
  public long number(int row) {
    return column.integers().get(array, row);
  }

  public long highHalf(int row) {
    return requireNonNull(column.more()).get(array, row);
  }

  /** The binary's start in the block's array in the high half, and its length in the low. */
  public long binary(int row) {
    return (long) starts[row] << 32 | lengths[row];
  }
}
