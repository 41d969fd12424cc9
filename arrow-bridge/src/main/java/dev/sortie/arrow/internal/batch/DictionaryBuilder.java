package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Gives each distinct binary of a column an id, for as long as they are few. Entries never move or
 * change, so an earlier {@link #dictionary} stays valid.
 */
public final class DictionaryBuilder implements AutoCloseable {
  /** More would seldom repeat within a block. */
  private static final int MAX_ENTRIES = 1024;

  private static final int SLOT_BITS = 12;
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Entry 0 is the empty binary, which gives nulls an id. */
  private final short[] slots = new short[1 << SLOT_BITS];

  private final ArrowBuf memory;
  private final long offsets;
  private final long binary;
  private final int maxBytes;
  private byte[] padded = new byte[0];
  private int entries = 1;

  DictionaryBuilder(BufferAllocator allocator, int maxBytes) {
    this.maxBytes = maxBytes;
    long offsetBytes = 4L * (MAX_ENTRIES + 1) + Column.PADDING;
    memory = allocator.buffer(offsetBytes + maxBytes + Column.PADDING);
    offsets = memory.memoryAddress();
    binary = offsets + offsetBytes;
    Memory.putLong(offsets, 0);
  }

  /** Returns -1 if the binary is new and there is no room for it. */
  public int idOf(byte[] array, int from, int length) {
    if (length == 0 || length > maxBytes) {
      return length == 0 ? 0 : -1;
    }
    if (from + length + Long.BYTES > array.length) {
      padded = padded.length < length + Long.BYTES ? new byte[2 * length + Long.BYTES] : padded;
      System.arraycopy(array, from, padded, 0, length);
      return idOf(padded, 0, length);
    }
    int last = (length - 1) & -8;
    long tail = Memory.getLong(array, from + last) << (-8 * length);
    long hash = tail + length;
    for (int at = 0; at < last; at += 8) {
      hash = Long.rotateLeft(hash, 23) * 5 + Memory.getLong(array, from + at);
    }
    int slot = (int) (((hash ^ (hash >>> 32)) * MULTIPLIER) >>> (64 - SLOT_BITS));
    for (int id = slots[slot]; id != 0; id = slots[slot]) {
      if (equals(id, array, from, length, tail)) {
        return id;
      }
      slot = (slot + 1) & (slots.length - 1);
    }
    return add(slot, array, from, length);
  }

  private boolean equals(int id, byte[] array, int from, int length, long tail) {
    long span = Memory.getLong(offsets + 4L * id);
    if ((int) (span >>> 32) - (int) span != length) {
      return false;
    }
    long entry = binary + (int) span;
    int last = (length - 1) & -8;
    long difference = (Memory.getLong(entry + last) << (-8 * length)) ^ tail;
    for (int at = 0; at < last; at += 8) {
      difference |= Memory.getLong(entry + at) ^ Memory.getLong(array, from + at);
    }
    return difference == 0;
  }

  private int add(int slot, byte[] array, int from, int length) {
    int used = Memory.getInt(offsets + 4L * entries);
    if (entries == MAX_ENTRIES || length > maxBytes - used) {
      return -1;
    }
    Memory.copy(array, from, binary + used, length);
    Memory.putInt(offsets + 4L * (entries + 1), used + length);
    slots[slot] = (short) entries;
    return entries++;
  }

  /** The address of where each entry starts among the {@link #binaries}, and the last ends. */
  public long offsets() {
    return offsets;
  }

  public long binaries() {
    return binary;
  }

  BinaryDictionary dictionary() {
    return new BinaryDictionary(entries, new Column(Column.VARIABLE, 0, offsets, binary));
  }

  @Override
  public void close() {
    memory.close();
  }
}
