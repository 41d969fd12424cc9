package dev.sortie.kernels.internal.block;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** Gathers rows of columns straight into a block, in a buffer that the next block reuses. */
public final class BlockEncoder {
  private static final int COLUMN_HEADER_BYTES = 64;

  /** The block's header, and a column's flags, binary bytes, bits and base. */
  private static final int UNPACKED_HEAD_BYTES = Block.HEADER_BYTES + 1 + 4 + 1 + 4;

  @SuppressWarnings("EnumOrdinal") // It is the stored form.
  private static final byte BINARY_WITHOUT_NULLS = (byte) Encoding.BINARY.ordinal();

  private byte[] buffer = new byte[1 << 10];
  private int end;
  private int count;
  private long rowBytes;
  private long binaryBytes;

  /** The source rows of the block. */
  private int[] rows = new int[0];

  private long[] values = new long[0];

  /** Where each binary starts, from the address of its column's values. */
  private int[] starts = new int[0];

  private int validity;

  public byte[] buffer() {
    return buffer;
  }

  /** The bytes written since {@link #begin}. */
  public int length() {
    return end;
  }

  /** Of the binaries that were encoded since then, as decoded. */
  public long binaryBytes() {
    return binaryBytes;
  }

  /**
   * Encodes a whole block.
   *
   * @param order 32-bit row numbers, or 0 for the rows as they lie
   */
  public void encode(BlockSchema schema, List<SourceColumn> columns, long order, int from, int to) {
    begin(order, from, to);
    for (int i = 0; i < schema.columns(); i++) {
      add(columns.get(i), 0, i < schema.rowColumns());
    }
    finish(schema);
  }

  /** Starts a block of at least one row. */
  public void begin(long order, int from, int to) {
    count = to - from;
    end = Block.HEADER_BYTES;
    rowBytes = 0;
    binaryBytes = 0;
    reserveValues(count);
    for (int i = 0; i < count; i++) {
      rows[i] = order == 0 ? from + i : Memory.getInt(order + 4L * (from + i));
    }
  }

  public void finish(BlockSchema schema) {
    Block.writeHeader(
        buffer, 0, count, Math.toIntExact(rowBytes + (long) count * schema.leastRowBytes()));
  }

  /**
   * Adds the next column.
   *
   * @param gathered the block's fixed-width values, if they lie in its order already, or else 0
   */
  @SuppressWarnings("EnumOrdinal") // It is the stored form.
  public void add(SourceColumn source, long gathered, boolean isInRow) {
    Column column = source.column();
    reserve(COLUMN_HEADER_BYTES + 17L * count);
    int flags = end++;
    writeValidity(column.validity());
    buffer[flags] = (byte) (source.encoding().ordinal() + (validity == 0 ? 0 : Encoding.HAS_NULLS));
    if (source.encoding() == Encoding.NUMBERS) {
      for (int half = 0; half < column.width(); half += 8) {
        load(column, gathered, half);
        writeMaskingNulls(Math.min(column.width(), 8));
      }
      return;
    }
    long padded = addBinary(source, gathered);
    rowBytes += isInRow ? padded : 0;
  }

  /**
   * Adds a BINARY column with no nulls, up to the binary itself, which the caller must place after
   * the block so far.
   */
  public void addLengths(int[] lengths, int bytes) {
    reserve(COLUMN_HEADER_BYTES + 4L * count);
    for (int i = 0; i < count; i++) {
      values[i] = lengths[i];
    }
    buffer[end++] = BINARY_WITHOUT_NULLS;
    putInt(bytes);
    end = PackedIntegers.write(values, count, 4, buffer, end);
    Block.writeHeader(buffer, 0, count, bytes);
  }

  /** What {@link #writeUnpackedLengths} writes. */
  public static int unpackedLengthsBytes(int rows) {
    return UNPACKED_HEAD_BYTES + Integer.BYTES * rows;
  }

  /**
   * Begins, in place, a block whose only column is as {@link #addLengths} makes it. The lengths
   * keep their 32 bits, which is quickest.
   *
   * @param starts of each binary, and where the last ends
   */
  public static void writeUnpackedLengths(int[] starts, int rows, byte[] block, int at) {
    int bytes = starts[rows] - starts[0];
    Block.writeHeader(block, at, rows, bytes);
    ByteBuffer.wrap(block, at + Block.HEADER_BYTES, UNPACKED_HEAD_BYTES - Block.HEADER_BYTES)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(BINARY_WITHOUT_NULLS)
        .putInt(bytes)
        .put((byte) Integer.SIZE)
        .putInt(0);
    for (int i = 0; i < rows; i++) {
      Memory.putInt(block, at + UNPACKED_HEAD_BYTES + 4 * i, starts[i + 1] - starts[i]);
    }
  }

  /** Adds a column of 8-byte numbers that are all the same. */
  @SuppressWarnings("EnumOrdinal") // It is the stored form.
  public void addConstant(long value) {
    reserve(COLUMN_HEADER_BYTES);
    buffer[end++] = (byte) Encoding.NUMBERS.ordinal();
    values[0] = value;
    end = PackedIntegers.write(values, 1, Long.BYTES, buffer, end);
  }

  /** Adds a column of another block of the same rows, as it is. */
  public void addStored(Block block, int column) {
    StoredColumn stored = block.column(column);
    reserve(stored.end() - stored.start());
    System.arraycopy(block.array(), stored.start(), buffer, end, stored.end() - stored.start());
    end += stored.end() - stored.start();
  }

  private void writeValidity(long bits) {
    validity = 0;
    if (bits == 0) {
      return;
    }
    long missing = 0;
    for (int from = 0; from < count; from += 64) {
      int size = Math.min(64, count - from);
      long word = 0;
      for (int i = 0; i < size; i++) {
        int row = rows[from + i];
        word |= (Memory.getByte(bits + (row >>> 3)) >>> (row & 7) & 1L) << i;
      }
      Memory.putLong(buffer, end + from / 8, word);
      missing |= word ^ (-1L >>> -size);
    }
    if (missing != 0) {
      validity = end;
      end += (count + 7) / 8;
    }
  }

  /** All ones if the row has a value, and otherwise 0. */
  private long validMask(int index) {
    return -(buffer[validity + (index >>> 3)] >>> (index & 7) & 1L);
  }

  /** Reads whole words, for which every column has padding, and sign-extends. */
  private void load(Column column, long gathered, int half) {
    long[] to = values;
    long width = column.width();
    int shift = (int) Math.max(0, 64 - 8 * width);
    if (gathered != 0) {
      for (int i = 0; i < count; i++) {
        to[i] = Memory.getLong(gathered + half + width * i) << shift >> shift;
      }
    } else {
      long from = column.values() + half;
      for (int i = 0; i < count; i++) {
        to[i] = Memory.getLong(from + width * rows[i]) << shift >> shift;
      }
    }
  }

  /** Nulls take the value of another row, so that they widen no range. */
  private void writeMaskingNulls(int width) {
    if (validity != 0) {
      int first = 0;
      while (first < count - 1 && validMask(first) == 0) {
        first++;
      }
      long other = values[first];
      for (int i = 0; i < count; i++) {
        values[i] = other ^ ((values[i] ^ other) & validMask(i));
      }
    }
    end = PackedIntegers.write(values, count, width, buffer, end);
  }

  /** Returns the bytes of the binaries in whole words. */
  private long addBinary(SourceColumn source, long gathered) {
    findBinaries(source, gathered);
    long bytes = sumOfLengths(0);
    long words = sumOfLengths(3);
    putInt(Math.toIntExact(bytes));
    binaryBytes += bytes;
    long binary = source.binaries().values();
    switch (source.encoding()) {
      case DICTIONARY -> writeDictionary(source, requireNonNull(source.dictionary()), gathered);
      case WORDS -> writeWords(requireNonNull(source.words()), binary, bytes, (int) words);
      default -> writeBinary(binary, count, bytes);
    }
    return 8 * words;
  }

  /**
   * In whole units of 2 to this power. With the loop in its caller, the JIT would compile all that
   * the caller inlines, several times over.
   */
  private long sumOfLengths(int unitBits) {
    long excess = (1L << unitBits) - 1;
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += (values[i] + excess) >>> unitBits;
    }
    return sum;
  }

  /** Leaves the lengths as the values. */
  private void findBinaries(SourceColumn source, long gathered) {
    long offsets = source.binaries().offsets();
    if (source.dictionary() == null) {
      for (int i = 0; i < count; i++) {
        values[i] = Memory.getLong(offsets + 4L * rows[i]);
      }
    } else {
      load(source.column(), gathered, 0);
      for (int i = 0; i < count; i++) {
        values[i] = Memory.getLong(offsets + 4 * (values[i] & 0xFFFF));
      }
    }
    splitSpans(count);
    for (int i = 0; validity != 0 && i < count; i++) {
      values[i] &= validMask(i);
    }
  }

  /** A span is a binary's start in the low half of a word, and its end in the high. */
  private void splitSpans(int spans) {
    for (int i = 0; i < spans; i++) {
      starts[i] = (int) values[i];
      values[i] = (values[i] >>> 32) - starts[i];
    }
  }

  private void writeBinary(long binary, int binaries, long bytes) {
    reserve(PackedIntegers.HEADER_BYTES + 4L * binaries + bytes + BinaryCopy.EXCESS_BYTES);
    end = PackedIntegers.write(values, binaries, 4, buffer, end);
    BinaryCopy.gather(binary, starts, values, binaries, buffer, end);
    end += (int) bytes;
  }

  private void writeDictionary(SourceColumn source, BinaryDictionary dictionary, long gathered) {
    int entries = dictionary.entries();
    reserveValues(entries);
    putInt(entries);
    putInt(dictionary.bytes());
    for (int i = 0; i < entries; i++) {
      values[i] = Memory.getLong(dictionary.binaries().offsets() + 4L * i);
    }
    splitSpans(entries);
    writeBinary(dictionary.binaries().values(), entries, dictionary.bytes());
    reserve(PackedIntegers.HEADER_BYTES + 4L * count);
    load(source.column(), gathered, 0);
    for (int i = 0; i < count; i++) {
      values[i] &= 0xFFFF;
    }
    writeMaskingNulls(4);
  }

  private void writeWords(WordCode code, long binary, long bytes, int words) {
    reserve(COLUMN_HEADER_BYTES + 8L * code.count() + 4L * count + words + bytes);
    putInt(words);
    int literalBytesAt = end;
    putInt(0);
    buffer[end++] = (byte) code.count();
    for (int i = 0; i < code.count(); i++, end += 8) {
      Memory.putLong(buffer, end, code.symbols[i]);
    }
    int codes = PackedIntegers.write(values, count, 4, buffer, end);
    end = BinaryCopy.code(code, binary, starts, values, count, buffer, codes, codes + words);
    Memory.putInt(buffer, literalBytesAt, end - codes - words);
  }

  private void putInt(int value) {
    Memory.putInt(buffer, end, value);
    end += 4;
  }

  private void reserve(long bytes) {
    long needed = end + bytes + Block.SLACK_BYTES;
    if (needed > buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.toIntExact(needed + Math.min(needed / 2, 1 << 20)));
    }
  }

  private void reserveValues(int size) {
    if (values.length < size) {
      int capacity = Math.max(size, Math.min(2 * values.length, Block.MAX_ROWS));
      rows = Arrays.copyOf(rows, capacity);
      values = new long[capacity];
      starts = new int[capacity];
    }
  }
}
