package dev.sortie.arrow.internal.codec;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.ColumnDecoder;
import java.util.ArrayList;
import java.util.List;

/** Decodes the leading columns of blocks, their keys, into one table. */
public final class KeyDecoder {
  private static final int ALIGNMENT = 16;

  private final BlockSchema keys;
  private final ColumnDecoder decoder = new ColumnDecoder();
  private final long fixedRowBytes;
  private long free;

  public KeyDecoder(BlockSchema keys) {
    this.keys = keys;
    fixedRowBytes =
        keys.widths().stream().mapToLong(width -> width == Column.VARIABLE ? 4 : width).sum();
  }

  /** The most that such a table takes, as if every column had nulls. It is a multiple of 64. */
  public long tableBytes(long rows, long binaryBytes) {
    long perColumn = validityBytes(rows) + 4 + 3 * (Column.PADDING + ALIGNMENT);
    return (keys.columns() * perColumn + fixedRowBytes * rows + binaryBytes + 63) & -64;
  }

  public long binaryBytes(Block block) {
    long bytes = 0;
    for (int column = 0; column < keys.columns(); column++) {
      bytes += block.column(column).binaryBytes();
    }
    return bytes;
  }

  private static long validityBytes(long rows) {
    return (rows + 63) / 64 * 8;
  }

  /** Lays the table out from an address on. */
  public Table decode(List<Block> blocks, long address) {
    startAt(address);
    int rows = blocks.stream().mapToInt(Block::rows).sum();
    List<Column> columns = new ArrayList<>();
    for (int index = 0; index < keys.columns(); index++) {
      columns.add(column(blocks, index, keys.width(index), rows));
    }
    return new Table(rows, columns);
  }

  /** Begins a table whose columns the caller adds one by one. */
  public void startAt(long address) {
    free = address;
  }

  /** Adds any column of the blocks, which have so many rows in all. */
  public Column column(List<Block> blocks, int index, int width, int rows) {
    Column column = layOut(blocks, index, width, rows);
    int row = 0;
    for (Block block : blocks) {
      decoder.append(block, index, column, row);
      row += block.rows();
    }
    return column;
  }

  private Column layOut(List<Block> blocks, int index, int width, int rows) {
    long validity = 0;
    if (blocks.stream().anyMatch(block -> block.column(index).validity() != 0)) {
      validity = takeValidity(rows);
      Memory.fill(validity, validityBytes(rows), (byte) -1);
    }
    if (width != Column.VARIABLE) {
      return new Column(width, validity, 0, take((long) width * rows));
    }
    long offsets = take(4L * (rows + 1));
    Memory.putInt(offsets, 0);
    return new Column(
        width,
        validity,
        offsets,
        take(blocks.stream().mapToLong(block -> block.column(index).binaryBytes()).sum()));
  }

  public long takeValidity(int rows) {
    return take(validityBytes(rows));
  }

  /** Where the next buffer will be. */
  public long next() {
    return (free + ALIGNMENT - 1) & -ALIGNMENT;
  }

  /** Adds a buffer, with its padding. */
  public long take(long bytes) {
    long address = next();
    free = address + bytes + Column.PADDING;
    return address;
  }
}
