package dev.sortie.internal.boundaries;

import dev.sortie.kernels.internal.Memory;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Reads one field of {@code UnsafeRow}s that lie in an array. */
public final class RowField {
  private final int nullWordAt;
  private final long nullBit;
  private final int slotAt;

  public RowField(int field, int fields) {
    nullWordAt = Long.BYTES * (field / Long.SIZE);
    nullBit = 1L << field;
    slotAt = UnsafeRow.calculateBitSetWidthInBytes(fields) + Long.BYTES * field;
  }

  public boolean isNull(byte[] data, int row) {
    return (Memory.getLong(data, row + nullWordAt) & nullBit) != 0;
  }

  /** The value itself, or its offset in the high half and its length in the low. */
  public long slot(byte[] data, int row) {
    return Memory.getLong(data, row + slotAt);
  }

  /** For a field that has not been set before. */
  public void set(byte[] data, int row, boolean isNull, long slot) {
    Memory.putLong(data, row + slotAt, slot);
    if (isNull) {
      Memory.putLong(data, row + nullWordAt, Memory.getLong(data, row + nullWordAt) | nullBit);
    }
  }
}
