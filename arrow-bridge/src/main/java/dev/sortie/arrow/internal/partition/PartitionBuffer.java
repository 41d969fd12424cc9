package dev.sortie.arrow.internal.partition;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.PackedIntegers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A table in a task's slab that batches are appended to. Each column has its room from the start,
 * and the table is full when any is.
 */
final class PartitionBuffer {
  private static final int COLUMN_OVERHEAD = 3 * (Column.PADDING + 64);

  private final List<Column> columns = new ArrayList<>();
  private final long[] binaryRoom;
  private final boolean[] hasNulls;
  private final int capacity;
  private Map<Integer, BinaryDictionary> dictionaries;
  private long free;
  private int rows;

  /**
   * Lays out columns like those of a batch.
   *
   * @param binaryRoom by column
   */
  PartitionBuffer(BatchView like, int capacity, long[] binaryRoom, long address) {
    this.capacity = capacity;
    this.binaryRoom = binaryRoom;
    dictionaries = like.dictionaries();
    hasNulls = new boolean[binaryRoom.length];
    free = address;
    for (Column column : like.table().columns()) {
      long validity = take(validityBytes(capacity));
      if (column.isVariable()) {
        long offsets = take(4L * (capacity + 1));
        Memory.putInt(offsets, 0);
        columns.add(
            new Column(Column.VARIABLE, validity, offsets, take(binaryRoom[columns.size()])));
      } else {
        columns.add(
            new Column(column.width(), validity, 0, take((long) column.width() * capacity)));
      }
    }
  }

  /** What such a table takes. It is a multiple of 64. */
  static long bytes(BatchView like, int capacity, long[] binaryRoom) {
    long bytes = Arrays.stream(binaryRoom).sum() + 63;
    for (Column column : like.table().columns()) {
      bytes +=
          COLUMN_OVERHEAD
              + validityBytes(capacity)
              + (column.isVariable() ? 4L : column.width()) * capacity;
    }
    return bytes & -64;
  }

  private static long validityBytes(int rows) {
    return (rows + 63L) / 64 * 8;
  }

  private long take(long bytes) {
    long address = free;
    free += (bytes + Column.PADDING + 63) & -64;
    return address;
  }

  /** Appends as many of a batch's rows as fit, and returns where they end. */
  int append(BatchView batch, int from) {
    int to =
        batch.dictionaries().keySet().equals(dictionaries.keySet())
            ? fitting(batch.table(), from)
            : from;
    if (to > from) {
      dictionaries = batch.dictionaries();
      for (int i = 0; i < columns.size(); i++) {
        appendValidity(i, batch.table().column(i).validity(), from, to - from);
        appendValues(columns.get(i), batch.table().column(i), from, to - from);
      }
      rows += to - from;
    }
    return to;
  }

  private int fitting(Table batch, int from) {
    int to = Math.min(batch.rows(), from + Math.min(batch.rows(), capacity - rows));
    for (int i = 0; i < columns.size(); i++) {
      Column source = batch.column(i);
      while (source.isVariable()
          && source.offset(to) - source.offset(from)
              > binaryRoom[i] - columns.get(i).offset(rows)) {
        to--;
      }
    }
    return to;
  }

  /** A column's bits are all set when its first null turns up, and only cleared after that. */
  private void appendValidity(int column, long source, int from, int count) {
    if (source == 0) {
      return;
    }
    long bits = columns.get(column).validity();
    if (!hasNulls[column]) {
      hasNulls[column] = true;
      Memory.fill(bits, validityBytes(capacity), (byte) -1);
    }
    int step = PackedIntegers.MOST_SHIFTED_BITS;
    for (int done = 0; done < count; done += step) {
      long nulls =
          ~(Memory.getLong(source + (from + done) / 8) >>> ((from + done) & 7))
              & ((1L << Math.min(step, count - done)) - 1);
      long word = bits + (rows + done) / 8;
      Memory.putLong(word, Memory.getLong(word) & ~(nulls << ((rows + done) & 7)));
    }
  }

  private void appendValues(Column to, Column source, int from, int count) {
    long width = source.width();
    if (!source.isVariable()) {
      Memory.copy(source.values() + width * from, to.values() + width * rows, width * count);
      return;
    }
    int first = source.offset(from);
    int shift = to.offset(rows) - first;
    Memory.copy(
        source.values() + first, to.values() + first + shift, source.offset(from + count) - first);
    long in = source.offsets() + 4L * (from + 1);
    long out = to.offsets() + 4L * (rows + 1);
    for (int i = 0; i < count; i++) {
      Memory.putInt(out + 4L * i, Memory.getInt(in + 4L * i) + shift);
    }
  }

  BatchView view() {
    List<Column> filled = new ArrayList<>();
    for (Column column : columns) {
      filled.add(
          hasNulls[filled.size()]
              ? column
              : new Column(column.width(), 0, column.offsets(), column.values()));
    }
    return new BatchView(new Table(rows, filled), dictionaries);
  }
}
