package dev.sortie.kernels.internal.block;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Memory;

/** Reads the binaries of one column of a block, in order, whatever their encoding. */
final class BinaryReader {
  /** Of each row; 0 for a null. */
  int[] lengths = new int[0];

  /** Where each row's binary is in the block, unless it is coded. */
  int[] sources = new int[0];

  private int[] entryStarts = new int[0];
  private long[] symbols = new long[0];
  private byte[] block = new byte[0];
  private boolean isCoded;
  private int longest;
  private int codes;
  private int literals;

  void open(byte[] array, StoredColumn column, int rows) {
    block = array;
    isCoded = column.encoding() == Encoding.WORDS;
    if (lengths.length < rows) {
      lengths = new int[Math.max(rows, Math.min(2 * lengths.length, Block.MAX_ROWS))];
      sources = new int[lengths.length];
    }
    column.integers().unpack(block, rows, lengths);
    switch (column.encoding()) {
      case WORDS -> openWords(column);
      case DICTIONARY -> openDictionary(column, rows);
      default -> openBinary(column, rows);
    }
  }

  private void openBinary(StoredColumn column, int rows) {
    int most = 0;
    for (int i = 0, at = column.binary(); i < rows; at += lengths[i++]) {
      sources[i] = at;
      most = Math.max(most, lengths[i]);
    }
    longest = most;
  }

  private void openDictionary(StoredColumn column, int rows) {
    int entries = column.entries();
    if (entryStarts.length <= entries) {
      entryStarts = new int[2 * entries];
    }
    requireNonNull(column.more()).unpack(block, entries, entryStarts);
    longest = 0;
    entryStarts[entries] = 0;
    for (int i = 0, at = column.binary(); i <= entries; i++) {
      int length = entryStarts[i];
      longest = Math.max(longest, length);
      entryStarts[i] = at;
      at += length;
    }
    for (int i = 0; i < rows; i++) {
      int id = lengths[i];
      sources[i] = entryStarts[id];
      lengths[i] = entryStarts[id + 1] - entryStarts[id];
    }
    for (int i = 0; column.validity() != 0 && i < rows; i++) {
      lengths[i] &= -column.isValid(block, i);
    }
  }

  private void openWords(StoredColumn column) {
    if (symbols.length == 0) {
      symbols = new long[WordCode.LITERAL + 1];
    }
    for (int i = 0; i < column.entries(); i++) {
      symbols[i] = Memory.getLong(block, column.symbols() + 8 * i);
    }
    codes = column.codes();
    literals = column.binary();
  }

  /**
   * Writes the binaries of the next rows where {@code targets} says, each filled up with zeros to
   * whole words.
   */
  void write(int from, int to, byte[] out, int[] targets) {
    if (isCoded) {
      decode(from, to, out, targets);
      return;
    }
    for (int i = from; i < to; i++) {
      if (lengths[i] > 0) {
        BinaryCopy.padded(block, sources[i], lengths[i], longest, out, targets[i]);
      }
    }
  }

  /** The symbol at {@link WordCode#LITERAL} is 0, so that no branch depends on a code. */
  private void decode(int from, int to, byte[] out, int[] targets) {
    byte[] in = block;
    long[] table = symbols;
    int code = codes;
    int literal = literals;
    for (int i = from; i < to; i++) {
      int at = targets[i];
      for (int left = lengths[i]; left > 0; left -= 8, at += 8) {
        int own = Math.min(left, 8);
        int symbol = Memory.getByte(in, code++) & 0xFF;
        int isLiteral = -((symbol + 1) >>> 8);
        Memory.putLong(
            out,
            at,
            table[symbol] | (Memory.getLong(in, literal) & isLiteral & WordCode.lastWordMask(own)));
        literal += own & isLiteral;
      }
    }
    codes = code;
    literals = literal;
  }
}
