package dev.sortie.internal.groups;

import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.SparkOutOfMemoryError;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.array.ByteArrayMethods;
import org.apache.spark.unsafe.array.LongArray;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * A hash table in execution memory, from a group's key to a value of fixed size. Both lie in the
 * slot, so a look-up costs one cache miss where Spark's own table has three.
 *
 * <pre>
 * slot  | the key's length, or 0 if empty: 4 bytes | value | key, in the room of the longest |
 * </pre>
 */
final class GroupTable extends MemoryConsumer {
  static final long NO_ROOM = -1;

  private static final long MAX_BYTES = 16 << 20;
  private static final int FIRST_SLOTS = 8;
  private static final int VALUE = Integer.BYTES;

  private final int keyAt;
  private final long maxBytes;
  private @Nullable LongArray array;
  private @Nullable Object base;
  private long start;
  private int slots;
  private int keyRoom;
  private int groups;
  private boolean isFull;

  /** Written only so that the compiler keeps the reads of {@link #touch}. */
  @SuppressWarnings("UnusedVariable")
  private int touched;

  /** A value has 4 bytes, and then so many longs. */
  GroupTable(TaskMemoryManager memory, int valueLongs) {
    super(memory, memory.pageSizeBytes(), memory.getTungstenMemoryMode());
    keyAt = Long.BYTES * (1 + valueLongs);
    // It cannot spill. Spark's page size is about a sixteenth of a task slot's memory.
    maxBytes = Math.min(MAX_BYTES, 2 * memory.pageSizeBytes());
  }

  @Override
  public long spill(long bytes, MemoryConsumer trigger) {
    return 0;
  }

  /** Of the offsets that {@link #valueOf} has given last. */
  @Nullable Object base() {
    return base;
  }

  int groups() {
    return groups;
  }

  /** How many it could hold, with keys no longer than so far. */
  long mostGroups() {
    return crowd(Long.highestOneBit(maxBytes / (keyAt + keyRoom)));
  }

  /** So many slots take no more groups than this. */
  private static long crowd(long slots) {
    return slots * 5 / 8;
  }

  static int hash(UnsafeRow key) {
    return hash(key.getBaseObject(), key.getBaseOffset(), key.getSizeInBytes());
  }

  private static int hash(@Nullable Object base, long offset, int bytes) {
    return Murmur3_x86_32.hashUnsafeWords(base, offset, bytes, 0);
  }

  /** Reads the slots of these hashes, so that their cache misses overlap. */
  void touch(int[] hashes, int count) {
    int sum = 0;
    for (int i = 0; i < count && slots > 0; i++) {
      sum += Platform.getInt(base, slot(hashes[i]));
    }
    touched = sum;
  }

  /** The offset of the group's value, which is all zeros if the group is new, or no room. */
  long valueOf(UnsafeRow key) {
    int bytes = key.getSizeInBytes();
    boolean isCrowded = groups >= crowd(slots);
    if ((isCrowded || bytes > keyRoom) && !isFull) {
      isFull =
          !rebuild(isCrowded ? Math.max(FIRST_SLOTS, 2 * slots) : slots, Math.max(keyRoom, bytes));
    }
    if (bytes > keyRoom) {
      return NO_ROOM;
    }
    long slot = find(key.getBaseObject(), key.getBaseOffset(), bytes);
    if (Platform.getInt(base, slot) == 0) {
      if (isFull && isCrowded) {
        return NO_ROOM;
      }
      groups++;
      Platform.putInt(base, slot, bytes);
      Platform.copyMemory(key.getBaseObject(), key.getBaseOffset(), base, slot + keyAt, bytes);
    }
    return slot + VALUE;
  }

  private long slot(int index) {
    return start + (long) (index & (slots - 1)) * (keyAt + keyRoom);
  }

  /** The slot that has the key, or else the empty one where it belongs. */
  private long find(@Nullable Object keyBase, long key, int bytes) {
    for (int index = hash(keyBase, key, bytes); ; index++) {
      long slot = slot(index);
      int length = Platform.getInt(base, slot);
      if (length == 0
          || (length == bytes
              && ByteArrayMethods.arrayEquals(keyBase, key, base, slot + keyAt, bytes))) {
        return slot;
      }
    }
  }

  /** Returns false, having changed nothing, if it would be too large. */
  private boolean rebuild(int newSlots, int newKeyRoom) {
    long bytes = newSlots * ((long) keyAt + newKeyRoom);
    if (bytes > maxBytes) {
      return false;
    }
    LongArray larger = allocate((int) (bytes / Long.BYTES));
    LongArray old = array;
    int oldSlotBytes = keyAt + keyRoom;
    array = larger;
    base = larger.getBaseObject();
    start = larger.getBaseOffset();
    slots = newSlots;
    keyRoom = newKeyRoom;
    if (old != null) {
      moveFrom(old, oldSlotBytes);
      release(old);
    }
    return true;
  }

  /**
   * It overdraws if refused, since a retry must keep the same rows however busy the executor is.
   */
  private LongArray allocate(int longs) {
    try {
      LongArray granted = allocateArray(longs);
      granted.zeroOut();
      return granted;
    } catch (SparkOutOfMemoryError refused) {
      return new LongArray(MemoryBlock.fromLongArray(new long[longs]));
    }
  }

  private void release(LongArray used) {
    if (used.memoryBlock().pageNumber != MemoryBlock.NO_PAGE_NUMBER) {
      freeArray(used);
    }
  }

  private void moveFrom(LongArray old, int slotBytes) {
    Object from = old.getBaseObject();
    long end = old.getBaseOffset() + Long.BYTES * old.size();
    for (long slot = old.getBaseOffset(); slot < end; slot += slotBytes) {
      int length = Platform.getInt(from, slot);
      if (length > 0) {
        Platform.copyMemory(from, slot, base, find(from, slot + keyAt, length), slotBytes);
      }
    }
  }

  /** Forgets every group, and frees the memory. */
  void clear() {
    if (array != null) {
      release(array);
    }
    array = null;
    base = null;
    slots = 0;
    keyRoom = 0;
    groups = 0;
    isFull = false;
  }
}
