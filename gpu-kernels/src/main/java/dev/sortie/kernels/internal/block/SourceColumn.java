package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column, and how it goes into blocks.
 *
 * @param dictionary if the column holds ids, what they stand for; any encoding of binary can follow
 * @param words for {@link Encoding#WORDS}
 */
public record SourceColumn(
    Column column,
    Encoding encoding,
    @Nullable BinaryDictionary dictionary,
    @Nullable WordCode words) {
  private static final int SAMPLE_ROWS = 512;

  /** With no look at the values. */
  public static SourceColumn plain(Column column) {
    return new SourceColumn(
        column, column.isVariable() ? Encoding.BINARY : Encoding.NUMBERS, null, null);
  }

  /**
   * Picks the smallest encoding, given that each of so many blocks must repeat its dictionary or
   * symbols.
   */
  public static SourceColumn smallest(
      Column column, @Nullable BinaryDictionary dictionary, int rows, int blocks) {
    if (dictionary == null) {
      WordCode words = column.isVariable() ? WordCode.train(column, rows, rows / blocks) : null;
      return words == null ? plain(column) : new SourceColumn(column, Encoding.WORDS, null, words);
    }
    return ofIds(column, dictionary, rows, blocks);
  }

  /** Keeps the ids, unless the binaries themselves take less than a dictionary in each block. */
  public static SourceColumn ofIds(Column ids, BinaryDictionary dictionary, int rows, int blocks) {
    SourceColumn expanded = new SourceColumn(ids, Encoding.BINARY, dictionary, null);
    int sampled = Math.min(rows, SAMPLE_ROWS);
    long bytes = 0;
    for (int i = 0; i < sampled; i++) {
      bytes += expanded.length((int) ((long) i * rows / sampled));
    }
    long repeated = ((long) dictionary.bytes() + dictionary.entries()) * blocks;
    return repeated * sampled < bytes * rows
        ? new SourceColumn(ids, Encoding.DICTIONARY, dictionary, null)
        : expanded;
  }

  /** The column that holds the bytes of the binaries. */
  public Column binaries() {
    return dictionary == null ? column : dictionary.binaries();
  }

  /** The length of a row's binary, which for a null is 0. */
  public int length(int row) {
    int entry =
        dictionary == null ? row : Short.toUnsignedInt(Memory.getShort(column.values() + 2L * row));
    return column.isNull(row) ? 0 : binaries().offset(entry + 1) - binaries().offset(entry);
  }

  /** Writes the bytes that each of some rows takes as Spark's, as 32 bits. */
  public static void measureRows(
      BlockSchema schema, List<SourceColumn> columns, int from, int to, long sizes) {
    int least = schema.leastRowBytes();
    for (int i = 0; i < to - from; i++) {
      Memory.putInt(sizes + 4L * i, least);
    }
    for (SourceColumn source : columns.subList(0, schema.rowColumns())) {
      if (source.encoding != Encoding.NUMBERS) {
        source.addPaddedLengths(from, to, sizes - 4L * from);
      }
    }
  }

  private void addPaddedLengths(int from, int to, long sizes) {
    long offsets = binaries().offsets();
    long ids = dictionary == null ? 0 : column.values();
    long validity = column.validity();
    for (int row = from; row < to; row++) {
      long span =
          Memory.getLong(
              offsets + 4L * (ids == 0 ? row : Memory.getShort(ids + 2L * row) & 0xFFFF));
      int valid = validity == 0 ? -1 : -(Memory.getByte(validity + (row >>> 3)) >>> (row & 7) & 1);
      long at = sizes + 4L * row;
      Memory.putInt(at, Memory.getInt(at) + (((int) (span >>> 32) - (int) span + 7) & -8 & valid));
    }
  }
}
