package dev.sortie.internal.window.buffer;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Numbers that are added at the back and dropped at either end. Each keeps its position, which only
 * ever grows at the front. A few pages stay at hand, and any more wait in the store.
 */
public final class LongDeque {
  public static final int PAGE_VALUES = 4096;

  private static final int PAGE_BYTES = Long.BYTES * PAGE_VALUES;
  private static final int RESIDENT_PAGES = 4;

  private final Supplier<BlockStore> store;

  /** By their numbers. */
  private final Map<Long, long[]> resident = new HashMap<>();

  private final Map<Long, StoredBlock> stored = new HashMap<>();
  private long head;
  private long tail;

  /** The only page that is written. */
  private long[] back = new long[0];

  private long backPage = -1;
  private long[] lastRead = back;
  private long lastReadPage = -1;

  /** The store is asked for only if it is needed. */
  public LongDeque(Supplier<BlockStore> store) {
    this.store = store;
  }

  /** Where a position lies in its page. */
  public static int placeOf(long position) {
    return (int) position & (PAGE_VALUES - 1);
  }

  private static long pageNumber(long position) {
    return position >>> Integer.numberOfTrailingZeros(PAGE_VALUES);
  }

  /** The position of the first. */
  public long head() {
    return head;
  }

  /** The position after the last. */
  public long tail() {
    return tail;
  }

  public boolean isEmpty() {
    return head == tail;
  }

  public long first() {
    return pageOf(head)[placeOf(head)];
  }

  public long last() {
    return backOf(tail - 1)[placeOf(tail - 1)];
  }

  public void addLast(long value) {
    backOf(tail)[placeOf(tail)] = value;
    tail++;
  }

  public void removeLast() {
    var unused = backOf(--tail);
  }

  public void removeFirst() {
    if (placeOf(++head) == 0) {
      drop(pageNumber(head) - 1);
    }
  }

  public void clear() {
    for (long page = pageNumber(head); page < pageNumber(tail); page++) {
      drop(page);
    }
    head = tail;
  }

  /** For reading alone. */
  public long[] pageOf(long position) {
    long page = pageNumber(position);
    if (page == backPage) {
      return back;
    }
    if (page != lastReadPage) {
      lastRead = load(page);
      lastReadPage = page;
    }
    return lastRead;
  }

  private long[] backOf(long position) {
    if (pageNumber(position) != backPage) {
      moveBackTo(pageNumber(position));
    }
    return back;
  }

  /** Both neighbours stay at hand, so that going to and fro over a page's edge costs little. */
  private void moveBackTo(long page) {
    back = load(page);
    backPage = page;
    lastReadPage = -1;
    drop(page);
    drop(page + 2);
    resident.put(page, back);
    long[] older = resident.size() > RESIDENT_PAGES ? resident.remove(page - 2) : null;
    if (older != null) {
      StoredBlock block = new StoredBlock(PAGE_BYTES, PAGE_VALUES, PAGE_BYTES, 0);
      stored.put(page - 2, store.get().put(block, (array, at) -> longs(array, at).put(older)));
    }
  }

  private long[] load(long page) {
    long[] atHand = resident.get(page);
    if (atHand != null) {
      return atHand;
    }
    long[] values = new long[PAGE_VALUES];
    StoredBlock block = stored.get(page);
    if (block != null) {
      store.get().read(block, (array, at) -> longs(array, at).get(values));
    }
    return values;
  }

  private static LongBuffer longs(byte[] array, int start) {
    return ByteBuffer.wrap(array, start, PAGE_BYTES).order(ByteOrder.nativeOrder()).asLongBuffer();
  }

  private void drop(long page) {
    resident.remove(page);
    StoredBlock block = stored.remove(page);
    if (block != null) {
      store.get().free(block);
    }
  }
}
