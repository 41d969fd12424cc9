package dev.sortie.kernels.internal.block;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The columns of a block. It is asked about each column of each block, however tiny that is. */
public final class BlockSchema {
  public static final int WIDE_DECIMAL_BYTES = 16;

  private final int[] widths;
  private final int rowColumns;
  private final int leastRowBytes;

  /**
   * Takes each column's width, as in {@link Column}.
   *
   * @param rowColumns how many of the leading columns are the fields of a row; the others are only
   *     keys
   */
  public BlockSchema(List<Integer> widths, int rowColumns) {
    this.widths = widths.stream().mapToInt(Integer::intValue).toArray();
    this.rowColumns = rowColumns;
    int wideDecimals = Collections.frequency(widths.subList(0, rowColumns), WIDE_DECIMAL_BYTES);
    leastRowBytes = nullBitsBytes() + 8 * rowColumns + WIDE_DECIMAL_BYTES * wideDecimals;
  }

  public List<Integer> widths() {
    return Arrays.stream(widths).boxed().toList();
  }

  public int rowColumns() {
    return rowColumns;
  }

  public int columns() {
    return widths.length;
  }

  public int width(int column) {
    return widths[column];
  }

  public int nullBitsBytes() {
    return (rowColumns + 63) / 64 * 8;
  }

  /** The size of a row whose binaries are all empty. */
  public int leastRowBytes() {
    return leastRowBytes;
  }
}
