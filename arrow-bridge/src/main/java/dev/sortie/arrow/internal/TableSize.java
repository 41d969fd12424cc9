package dev.sortie.arrow.internal;

import dev.sortie.kernels.internal.Column;

/** Adds up blocks to the size of the table that holds them all. */
final class TableSize {
  private final BlockFormat format;
  private final long[] variableBytes;
  private final long fixedRowBytes;
  private final int widest;
  private long rows;
  private long allVariableBytes;
  private long largestVariableBytes;

  TableSize(BlockFormat format) {
    this.format = format;
    variableBytes = new long[format.variableColumns()];
    fixedRowBytes =
        format.types().stream().mapToLong(ColumnType::width).sum() + 4L * variableBytes.length;
    widest = format.types().stream().mapToInt(ColumnType::width).max().orElse(0);
  }

  static TableSize of(BlockFormat format, Iterable<StoredBlock> blocks) {
    TableSize size = new TableSize(format);
    blocks.forEach(size::add);
    return size;
  }

  void add(StoredBlock block) {
    add(block.rows, block.variableBytes);
  }

  void add(int blockRows, int[] blockVariableBytes) {
    rows += blockRows;
    for (int i = 0; i < variableBytes.length; i++) {
      variableBytes[i] += blockVariableBytes[i];
      allVariableBytes += blockVariableBytes[i];
      largestVariableBytes = Math.max(largestVariableBytes, variableBytes[i]);
    }
  }

  BlockFormat format() {
    return format;
  }

  long rows() {
    return rows;
  }

  long variableBytes(int variableColumn) {
    return variableBytes[variableColumn];
  }

  /** The Arrow bytes, as if every column had nulls. */
  long arrowBytes() {
    return format.types().size() * validityBytes()
        + fixedRowBytes * rows
        + 4L * variableBytes.length
        + allVariableBytes;
  }

  /** Enough for a {@link TableBuilder}, which pads and aligns up to three buffers a column. */
  long laidOutBytes() {
    return arrowBytes() + 3L * format.types().size() * (Column.PADDING + TableBuilder.ALIGNMENT);
  }

  long largestColumnBytes() {
    return validityBytes() + Math.max(widest * rows, 4 * (rows + 1) + largestVariableBytes);
  }

  long validityBytes() {
    return (rows + 63) / 64 * 8;
  }
}
