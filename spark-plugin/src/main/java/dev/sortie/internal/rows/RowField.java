package dev.sortie.internal.rows;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** Reads one field of {@code UnsafeRow}s that lie in an array. */
public final class RowField {
  private final int nullWordAt;
  private final int field;
  private final int slotAt;

  public RowField(int field, int fields) {
    nullWordAt = Long.BYTES * (field / Long.SIZE);
    this.field = field;
    slotAt = UnsafeRow.calculateBitSetWidthInBytes(fields) + Long.BYTES * field;
  }

  /** Unchecked, as Spark's own access to a row is. */
  public static long wordAt(byte[] data, int index) {
    return Platform.getLong(data, Platform.BYTE_ARRAY_OFFSET + (long) index);
  }

  public static void putWord(byte[] data, int index, long word) {
    Platform.putLong(data, Platform.BYTE_ARRAY_OFFSET + (long) index, word);
  }

  public boolean isNull(byte[] data, int row) {
    return nullBit(data, row) != 0;
  }

  /** 1 for a null, and otherwise 0. */
  public long nullBit(byte[] data, int row) {
    return wordAt(data, row + nullWordAt) >>> field & 1;
  }

  /** The value itself, or its offset in the high half and its length in the low. */
  public long slot(byte[] data, int row) {
    return wordAt(data, row + slotAt);
  }

  /** For a field that has not been set before. */
  public void set(byte[] data, int row, boolean isNull, long slot) {
    putWord(data, row + slotAt, slot);
    if (isNull) {
      putWord(data, row + nullWordAt, wordAt(data, row + nullWordAt) | 1L << field);
    }
  }
}
