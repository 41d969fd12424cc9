package dev.sortie.kernels.internal.cuda.table;

import static java.util.Objects.requireNonNull;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.Encoding;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.block.WordCode;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import java.util.List;

/** What encode.cuh needs, beside a column's values, to put the column into blocks. */
final class ColumnCoding {
  /** For the padding and alignment of its three pieces of device memory. */
  private static final int OVERHEAD_BYTES = 3 * ScratchAllocator.ALIGNMENT;

  private static final int SAMPLE_ROWS = 256;
  private static final int SLOTS = 1 << WordCode.SLOT_BITS;

  private final SourceColumn source;

  /** What every block repeats: the dictionary or the symbols, after their count. */
  private final byte[] repeated;

  private final long[] symbols;
  private final long binaryBytes;
  private final int rows;

  ColumnCoding(SourceColumn source, int rows) {
    this.source = source;
    this.rows = rows;
    symbols =
        source.encoding() == Encoding.WORDS
            ? requireNonNull(source.words()).symbols()
            : new long[0];
    repeated =
        switch (source.encoding()) {
          case DICTIONARY -> stored(requireNonNull(source.dictionary()));
          case WORDS -> stored(symbols);
          default -> new byte[0];
        };
    Column column = source.column();
    if (source.dictionary() != null) {
      binaryBytes = sampleBinaryBytes(source, rows);
    } else {
      binaryBytes = column.isVariable() ? column.offset(rows) - column.offset(0) : 0;
    }
  }

  /** The entries are stored as a column of binary is, after its first byte. */
  private static byte[] stored(BinaryDictionary dictionary) {
    BlockEncoder encoder = new BlockEncoder();
    encoder.encode(
        new BlockSchema(List.of(Column.VARIABLE), 0),
        List.of(SourceColumn.plain(dictionary.binaries())),
        0,
        0,
        dictionary.entries());
    int body = Block.HEADER_BYTES + 1;
    byte[] bytes = new byte[Integer.BYTES + encoder.length() - body];
    Memory.putInt(bytes, 0, dictionary.entries());
    System.arraycopy(encoder.buffer(), body, bytes, Integer.BYTES, encoder.length() - body);
    return bytes;
  }

  private static byte[] stored(long[] symbols) {
    byte[] bytes = new byte[1 + Long.BYTES * symbols.length];
    bytes[0] = (byte) symbols.length;
    for (int i = 0; i < symbols.length; i++) {
      Memory.putLong(bytes, 1 + Long.BYTES * i, symbols[i]);
    }
    return bytes;
  }

  private static long sampleBinaryBytes(SourceColumn source, int rows) {
    int sampled = Math.min(rows, SAMPLE_ROWS);
    long bytes = 0;
    for (int i = 0; i < sampled; i++) {
      bytes += source.length((int) ((long) i * rows / sampled));
    }
    return bytes / sampled * rows;
  }

  /** Of the column's binaries. For a column of ids, this is a sample's guess. */
  long binaryBytes() {
    return binaryBytes;
  }

  /** The most that the column takes in so many blocks, without its headers, if that guess holds. */
  long encodedBytes(long blocks) {
    long validity = source.column().validity() == 0 ? 0 : rows / Byte.SIZE;
    long plainBinary = (long) Integer.BYTES * rows + binaryBytes;
    long margin = source.dictionary() == null ? 0 : binaryBytes / 8 + rows;
    return validity
        + blocks * repeated.length
        + switch (source.encoding()) {
          case NUMBERS, DICTIONARY -> (long) source.column().width() * rows;
          case BINARY -> plainBinary + margin;
          case WORDS -> plainBinary + margin + binaryBytes / Long.BYTES + rows;
        };
  }

  /** What {@link #upload} takes. */
  long deviceBytes() {
    BinaryDictionary dictionary = source.dictionary();
    return (dictionary == null ? 0 : DeviceTable.bytes(asTable(dictionary)))
        + (repeated.length == 0 ? 0 : repeated.length + OVERHEAD_BYTES)
        + (symbols.length == 0 ? 0 : (long) Long.BYTES * symbols.length + SLOTS);
  }

  private static Table asTable(BinaryDictionary dictionary) {
    return new Table(dictionary.entries(), List.of(dictionary.binaries()));
  }

  /**
   * Adds an entry to each of the two lists.
   *
   * @param copy the column on the device
   */
  @SuppressWarnings("EnumOrdinal") // It is the stored form.
  void upload(DeviceWork work, Column copy, KernelStruct columns, KernelStruct codings) {
    BinaryDictionary dictionary = source.dictionary();
    if (dictionary == null) {
      columns.add(DeviceColumns.slots(copy.validity(), copy, 0));
    } else {
      Column binaries = DeviceTable.upload(work, asTable(dictionary)).columns().get(0);
      columns.add(DeviceColumns.slots(copy.validity(), binaries, copy.values()));
    }
    codings.add(source.encoding().ordinal(), work.put(repeated), repeated.length);
    if (symbols.length == 0) {
      codings.add(0, 0, 0, 0);
      return;
    }
    byte[] slots = new byte[SLOTS];
    for (int i = 0; i < symbols.length; i++) {
      slots[WordCode.slot(symbols[i])] = (byte) i;
    }
    codings.add(work.put(KernelStruct.of(symbols)), work.put(slots));
    codings.add(WordCode.MULTIPLIER, Long.SIZE - WordCode.SLOT_BITS);
  }
}
