package dev.sortie.arrow.internal.store;

import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;

/** The arrays of shared pages. Idle ones are held weakly, so no budget need count them. */
public final class PagePool {
  /** G1 cuts a heap into about 2,048 regions, of 1 to 32 MiB. */
  private static final int REGIONS = 2048;

  private static final int SMALLEST_REGION_BYTES = 1 << 20;
  private static final int LARGEST_REGION_BYTES = 32 << 20;
  private static final int ARRAY_HEADER_BYTES = 64;

  /** A store that is granted only a few of the smallest pages would spill them nearly empty. */
  private static final int LOOSE_BYTES = 4 * SMALLEST_REGION_BYTES;

  final int pageBytes;

  /** What a store may hold before its blocks go into shared pages. */
  final long looseBytes;

  private final Deque<WeakReference<byte[]>> idle = new ArrayDeque<>();

  public PagePool(int pageBytes, long looseBytes) {
    this.pageBytes = pageBytes;
    this.looseBytes = looseBytes;
  }

  /** Each page fills one region, which G1 never copies. */
  public static PagePool forHeap(long heapBytes) {
    long region = SMALLEST_REGION_BYTES;
    while (region < LARGEST_REGION_BYTES && region < heapBytes / REGIONS) {
      region *= 2;
    }
    return new PagePool((int) region - ARRAY_HEADER_BYTES, LOOSE_BYTES);
  }

  byte[] take() {
    synchronized (this) {
      while (!idle.isEmpty()) {
        byte[] array = idle.pop().get();
        if (array != null) {
          return array;
        }
      }
    }
    return new byte[pageBytes];
  }

  /** Nothing may read the array afterwards. */
  synchronized void give(byte[] array) {
    idle.push(new WeakReference<>(array));
  }
}
