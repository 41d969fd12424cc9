package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Memory;
import org.jspecify.annotations.Nullable;

/**
 * Where the parts of one column lie in the array that holds its block. Parts that its encoding
 * lacks are 0 or null.
 *
 * @param validity 0 if no row is null
 * @param integers the numbers or their low halves, the lengths, or the ids
 * @param more the high halves, or the lengths of a dictionary's entries
 * @param binary the binary, the entries' binary, or the literals
 * @param entries of the dictionary, or the number of symbols
 */
public record StoredColumn(
    Encoding encoding,
    int start,
    int end,
    int validity,
    PackedIntegers integers,
    @Nullable PackedIntegers more,
    int binaryBytes,
    int binary,
    int entries,
    int symbols,
    int codes) {
  private static final Encoding[] ENCODINGS = Encoding.values();

  static StoredColumn read(byte[] block, int start, int rows, int width) {
    int flags = Byte.toUnsignedInt(block[start]);
    Encoding encoding = ENCODINGS[flags % Encoding.HAS_NULLS];
    int validity = flags < Encoding.HAS_NULLS ? 0 : start + 1;
    int at = start + 1 + (validity == 0 ? 0 : (rows + 7) / 8);
    int binaryBytes = encoding == Encoding.NUMBERS ? 0 : Memory.getInt(block, at);
    return switch (encoding) {
      case NUMBERS -> {
        var low = PackedIntegers.read(block, at, Math.min(width, 8));
        var high = width > 8 ? PackedIntegers.read(block, low.end(rows), 8) : null;
        yield new StoredColumn(
            encoding,
            start,
            (high == null ? low : high).end(rows),
            validity,
            low,
            high,
            0,
            0,
            0,
            0,
            0);
      }
      case BINARY -> {
        var lengths = PackedIntegers.read(block, at + 4, 4);
        int binary = lengths.end(rows);
        yield new StoredColumn(
            encoding,
            start,
            binary + binaryBytes,
            validity,
            lengths,
            null,
            binaryBytes,
            binary,
            0,
            0,
            0);
      }
      case DICTIONARY -> {
        int entries = Memory.getInt(block, at + 4);
        var lengths = PackedIntegers.read(block, at + 12, 4);
        int binary = lengths.end(entries);
        var ids = PackedIntegers.read(block, binary + Memory.getInt(block, at + 8), 4);
        yield new StoredColumn(
            encoding,
            start,
            ids.end(rows),
            validity,
            ids,
            lengths,
            binaryBytes,
            binary,
            entries,
            0,
            0);
      }
      case WORDS -> {
        int symbols = Byte.toUnsignedInt(block[at + 12]);
        var lengths = PackedIntegers.read(block, at + 13 + 8 * symbols, 4);
        int codes = lengths.end(rows);
        int literals = codes + Memory.getInt(block, at + 4);
        yield new StoredColumn(
            encoding,
            start,
            literals + Memory.getInt(block, at + 8),
            validity,
            lengths,
            null,
            binaryBytes,
            literals,
            symbols,
            at + 13,
            codes);
      }
    };
  }

  /** 1 if the row has a value, and otherwise 0. The column must have validity. */
  int isValid(byte[] block, int row) {
    return block[validity + (row >>> 3)] >>> (row & 7) & 1;
  }
}
