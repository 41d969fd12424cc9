package dev.sortie.arrow.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * A block in a {@link BlockStore}, with what planning a run needs to know without reading it. This
 * stays on the heap when the block spills, so it must be small however wide the table is.
 */
public final class StoredBlock {
  public final int length;
  public final int rows;
  public final int rowBytes;

  /** Of the binaries that a run would decode into columns. */
  public final int binaryBytes;

  // Until the block is freed, it is in a tiny array, at an offset in a page, off the heap, or on
  // disk. The store's
  // lock guards these.
  byte @Nullable [] tiny;
  @Nullable Page page;
  int offset;
  OffHeapBlocks.@Nullable Placement offHeap;
  SpillFile.@Nullable Extent onDisk;

  public StoredBlock(int length, int rows, int rowBytes, long binaryBytes) {
    this.length = length;
    this.rows = rows;
    this.rowBytes = rowBytes;
    this.binaryBytes = Math.toIntExact(binaryBytes);
  }
}
