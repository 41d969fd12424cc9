package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FixedSizeBinaryVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.jspecify.annotations.Nullable;

/**
 * Reusable Arrow vectors that input is staged in. A writer fills them by address, a column at a
 * time: whole words of validity, values, and for {@link ColumnType#BYTES} offsets from zero. It may
 * read and write up to {@link #EXCESS_BYTES} past what it has reserved.
 */
public final class Batch implements AutoCloseable {
  /** The most bytes in one row, so that two rows and their offsets always fit in one run. */
  public static final int MAX_ROW_BYTES = 512 << 20;

  /** The size that a writer should aim for, which keeps a batch in the processor's cache. */
  public static final int TARGET_BYTES = 512 << 10;

  public static final int EXCESS_BYTES = 32;

  private static final int MAX_ROWS = 4096;
  private static final int MIN_DICTIONARY_BYTES = 1 << 10;
  private static final int MAX_DICTIONARY_BYTES = 120 << 10;

  private final List<ColumnType> types;
  private final List<FieldVector> vectors = new ArrayList<>();
  private final int capacity;
  private final BufferAllocator allocator;
  private final int dictionaryBytes;
  private final Map<Integer, DictionaryBuilder> dictionaries = new HashMap<>();

  /** The columns that hold ids, or will. */
  private final BitSet encoded = new BitSet();

  public Batch(List<ColumnType> types, BufferAllocator allocator) {
    this.types = types;
    this.allocator = allocator;
    int binaries = Collections.frequency(types, ColumnType.BYTES);
    dictionaryBytes =
        Math.max(
            MIN_DICTIONARY_BYTES, Math.min(MAX_DICTIONARY_BYTES, TARGET_BYTES / (binaries + 1)));
    capacity = capacityFor(types);
    // The spare rows give validity whole words, and every buffer its padding.
    int paddedRows = capacity + 64;
    for (ColumnType type : types) {
      if (type == ColumnType.BYTES) {
        var vector = new VarBinaryVector("", allocator);
        vectors.add(vector);
        vector.allocateNew(4L * paddedRows, paddedRows);
      } else {
        var vector = new FixedSizeBinaryVector("", allocator, type.width());
        vectors.add(vector);
        vector.allocateNew(paddedRows);
      }
    }
  }

  /** The most rows in a batch of these columns. */
  public static int capacityFor(List<ColumnType> types) {
    int rowBytes = types.stream().mapToInt(type -> type.width() == 0 ? 8 : type.width()).sum();
    return Math.max(16, Math.min(MAX_ROWS, TARGET_BYTES / Math.max(1, rowBytes)));
  }

  /** The most rows. */
  public int capacity() {
    return capacity;
  }

  public long validity(int column) {
    return vectors.get(column).getValidityBufferAddress();
  }

  public long offsets(int column) {
    return vectors.get(column).getOffsetBufferAddress();
  }

  public long values(int column) {
    return vectors.get(column).getDataBufferAddress();
  }

  /**
   * Makes room for values of variable width, keeping those already there. {@link #values} may move.
   *
   * @return the bytes that there is now room for
   */
  public long reserve(int column, long bytes) {
    checkRowBytes(bytes - TARGET_BYTES);
    var vector = (VarBinaryVector) vectors.get(column);
    while (vector.getByteCapacity() < bytes + EXCESS_BYTES) {
      vector.reallocDataBuffer();
    }
    return (long) vector.getByteCapacity() - EXCESS_BYTES;
  }

  /**
   * Has a column of variable width hold 2-byte ids where its {@link #offsets} were, until {@link
   * #dropDictionary}.
   */
  public void useDictionary(int column) {
    encoded.set(column);
  }

  /** Null unless the column holds ids. A null row's id must be 0. */
  public @Nullable DictionaryBuilder dictionary(int column) {
    return encoded.get(column)
        ? dictionaries.computeIfAbsent(
            column, unused -> new DictionaryBuilder(allocator, dictionaryBytes))
        : null;
  }

  /** The entries stay, for earlier rows that still wait as ids. */
  public void dropDictionary(int column) {
    encoded.clear(column);
  }

  /** Refuses a row past the limit. */
  public static void checkRowBytes(long bytes) {
    if (bytes > MAX_ROW_BYTES) {
      throw new IllegalArgumentException(
          "Sortie sorts rows of up to "
              + (MAX_ROW_BYTES >> 20)
              + " MiB, but met one of at least "
              + bytes
              + " bytes");
    }
  }

  public BatchView view(int rows) {
    List<Column> columns = new ArrayList<>(types.size());
    Map<Integer, BinaryDictionary> inUse = new HashMap<>();
    for (int i = 0; i < types.size(); i++) {
      int width = types.get(i).width();
      long validity = hasNulls(validity(i), rows) ? validity(i) : 0;
      DictionaryBuilder dictionary = encoded.get(i) ? dictionaries.get(i) : null;
      if (dictionary != null) {
        inUse.put(i, dictionary.dictionary());
        columns.add(new Column(BinaryDictionary.ID_BYTES, validity, 0, offsets(i)));
      } else {
        columns.add(new Column(width, validity, width == 0 ? offsets(i) : 0, values(i)));
      }
    }
    return new BatchView(new Table(rows, columns), inUse);
  }

  private static boolean hasNulls(long validity, int rows) {
    long nulls = 0;
    for (int row = 0; row < rows; row += 64) {
      nulls |= ~Memory.getLong(validity + row / 8) << Math.max(0, row + 64 - rows);
    }
    return nulls != 0;
  }

  @Override
  public void close() {
    vectors.forEach(FieldVector::close);
    dictionaries.values().forEach(DictionaryBuilder::close);
    dictionaries.clear();
  }
}
