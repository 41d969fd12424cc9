package dev.sortie.kernels.internal.cpu.parquet;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.parquet.ChunkDictionary;
import java.util.concurrent.ThreadLocalRandom;

/** A hash table over a dictionary of binaries, which it extends. */
final class BinaryIndex {
  private static final int FULL = -1;
  private static final int CACHED_SLOTS = 1 << 12;
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  /** Keeps chosen binaries from sharing a hash. No id depends on it. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

  private static final long SECOND_SEED = ThreadLocalRandom.current().nextLong();

  private final ChunkDictionary dictionary;
  private final int maxBytes;

  /** A binary's hash above its id plus one, or 0. */
  private long[] table = new long[16];

  private final ShortBinaries recent = new ShortBinaries();
  private int indexed;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the loads.
  private long touched;

  BinaryIndex(ChunkDictionary dictionary, int maxBytes) {
    this.dictionary = dictionary;
    this.maxBytes = maxBytes;
  }

  /** Indexes the entries that a GPU has added. */
  void catchUp(PageScratch scratch) {
    while (indexed < dictionary.count()) {
      int at = dictionary.offsets()[indexed];
      int length = Memory.getInt(dictionary.entries(), at);
      long binary = scratch.body.reserve(length + 16L, 0);
      Memory.copy(dictionary.entries(), at + 4, binary, length);
      index(hash(binary, length));
    }
  }

  /**
   * Finds or adds the binaries in these slots of {@link LevelEntries}, and puts their ids from
   * {@code at} on. Returns where it stopped, which is early if a binary has no room.
   */
  int findAll(long base, long[] slots, int from, int to, int[] ids, int at) {
    int shift = at - from;
    if (indexed <= ShortBinaries.FEW
        && dictionary.bytes() <= indexed * (4 + ShortBinaries.LONGEST)) {
      from = findFew(base, slots, from, to, ids, shift);
    }
    for (int i = from; i < to; i++) {
      int length = (int) slots[i];
      ids[shift + i] = length > maxBytes ? 0 : hash(base + (slots[i] >>> Integer.SIZE), length);
    }
    if (table.length > CACHED_SLOTS) {
      touch(ids, shift + from, shift + to);
    }
    for (int i = from; i < to; i++) {
      int id = idOf(base + (slots[i] >>> Integer.SIZE), (int) slots[i], ids[shift + i]);
      if (id == FULL) {
        return i;
      }
      ids[shift + i] = id;
    }
    return to;
  }

  /**
   * Returns where it stopped, which is early once the binaries prove to be many, or have no room.
   */
  private int findFew(long base, long[] slots, int from, int to, int[] ids, int shift) {
    for (int i = from; i < to; i++) {
      long binary = base + (slots[i] >>> Integer.SIZE);
      int length = (int) slots[i];
      int id = length > ShortBinaries.LONGEST ? FULL : recent.idOf(binary, length);
      if (id < 0) {
        id =
            length > maxBytes || indexed > ShortBinaries.FEW
                ? FULL
                : idOf(binary, length, hash(binary, length));
        if (id == FULL) {
          return i;
        }
        recent.remember(binary, length, id);
      }
      ids[shift + i] = id;
    }
    return to;
  }

  /** With no branch to mispredict, the table's cache misses overlap. */
  private void touch(int[] hashes, int from, int to) {
    long sum = 0;
    for (int i = from; i < to; i++) {
      sum += table[hashes[i] & (table.length - 1)];
    }
    touched = sum;
  }

  private int idOf(long binary, int length, int hash) {
    long[] slots = table;
    int mask = slots.length - 1;
    for (int i = hash & mask; slots[i] != 0; i = (i + 1) & mask) {
      int id = (int) slots[i] - 1;
      if ((int) (slots[i] >>> Integer.SIZE) == hash && isEntry(id, binary, length)) {
        return id;
      }
    }
    return add(binary, length, hash);
  }

  private int add(long binary, int length, int hash) {
    int at = dictionary.bytes();
    if (at + 4L + length > maxBytes) {
      return FULL;
    }
    dictionary.reserve(4 + length + ByteList.SLACK);
    Binaries.putPlain(binary, length, dictionary.entries(), at);
    dictionary.endEntry(4 + length);
    index(hash);
    return indexed - 1;
  }

  private void index(int hash) {
    indexed++;
    if ((table.length < CACHED_SLOTS ? 8 : 2) * indexed > table.length) {
      long[] old = table;
      table = new long[(old.length < 1 << 14 ? 4 : 2) * old.length];
      for (long slot : old) {
        if (slot != 0) {
          place(slot);
        }
      }
    }
    place((long) hash << Integer.SIZE | indexed);
  }

  private void place(long slot) {
    int mask = table.length - 1;
    int i = (int) (slot >>> Integer.SIZE) & mask;
    while (table[i] != 0) {
      i = (i + 1) & mask;
    }
    table[i] = slot;
  }

  private boolean isEntry(int id, long binary, int length) {
    byte[] entries = dictionary.entries();
    int at = dictionary.offsets()[id];
    return Memory.getInt(entries, at) == length
        && Binaries.areEqual(binary, entries, at + 4, length);
  }

  /** Reads up to 16 bytes too many. */
  static int hash(long binary, int length) {
    long hash = SEED + length * MULTIPLIER;
    int left = length;
    for (; left > 16; left -= 16, binary += 16) {
      hash = mix(Memory.getLong(binary) ^ SECOND_SEED, Memory.getLong(binary + 8) ^ hash);
    }
    long low = Memory.getLong(binary) & Binaries.firstBytes(left);
    long high = Memory.getLong(binary + 8) & Binaries.firstBytes(left - 8);
    return (int) ((mix(low ^ SECOND_SEED, high ^ hash) * MULTIPLIER) >>> Integer.SIZE);
  }

  private static long mix(long a, long b) {
    return (a * b) ^ Math.multiplyHigh(a, b);
  }

  long heldBytes() {
    return 8L * table.length + ShortBinaries.BYTES;
  }
}
