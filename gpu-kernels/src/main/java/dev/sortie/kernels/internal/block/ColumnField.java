package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import org.jspecify.annotations.Nullable;

/** A field that is read from a column in Arrow's layout. */
final class ColumnField implements FieldReader {
  private Column column = new Column(0, 0, 0, 0);
  private int[] lengths = new int[0];

  /** Where each row's binary starts among the {@link #binaries}. */
  private int[] starts = new int[0];

  private long binaries;
  private int longest;

  /** With a dictionary, the column holds ids. */
  void open(Column source, @Nullable BinaryDictionary dictionary, int rows) {
    column = source;
    if (dictionary != null) {
      findBinaries(dictionary.binaries(), source.values(), rows);
    } else if (source.isVariable()) {
      findBinaries(source, 0, rows);
    }
  }

  private void findBinaries(Column entries, long ids, int rows) {
    if (lengths.length < rows) {
      lengths = new int[Math.max(rows, Math.min(2 * lengths.length, Block.MAX_ROWS))];
      starts = new int[lengths.length];
    }
    binaries = entries.values();
    long offsets = entries.offsets();
    long bits = column.validity();
    int[] sources = starts;
    int[] sizes = lengths;
    int most = 0;
    for (int i = 0; i < rows; i++) {
      long span =
          Memory.getLong(offsets + 4L * (ids == 0 ? i : Memory.getShort(ids + 2L * i) & 0xFFFF));
      int valid = bits == 0 ? -1 : -(Memory.getByte(bits + (i >>> 3)) >>> (i & 7) & 1);
      sources[i] = (int) span;
      sizes[i] = ((int) (span >>> 32) - (int) span) & valid;
      most = Math.max(most, sizes[i]);
    }
    longest = most;
  }

  @Override
  public boolean hasNulls() {
    return column.validity() != 0;
  }

  @Override
  public long validity(int row) {
    return Memory.getLong(column.validity() + (row >>> 3)) >>> (row & 7);
  }

  @Override
  public void writeNumbers(int from, int to, byte[] out, int[] rowStarts, int slot) {
    long width = column.width();
    long own = -1L >>> (64 - 8 * width);
    long at = column.values() + width * from;
    for (int i = from; i < to; i++, at += width) {
      Memory.putLong(out, rowStarts[i] + slot, Memory.getLong(at) & own);
    }
  }

  @Override
  public long lowHalf(int row) {
    return Memory.getLong(column.values() + 16L * row);
  }

  @Override
  public long highHalf(int row) {
    return Memory.getLong(column.values() + 16L * row + Long.BYTES);
  }

  @Override
  public int[] lengths() {
    return lengths;
  }

  @Override
  public void writeBinaries(int from, int to, byte[] out, int[] targets) {
    for (int i = from; i < to; i++) {
      if (lengths[i] > 0) {
        BinaryCopy.padded(binaries + starts[i], lengths[i], longest, out, targets[i]);
      }
    }
  }
}
