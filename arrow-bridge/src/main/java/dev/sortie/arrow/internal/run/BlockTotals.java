package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.store.StoredBlock;

/** Adds up blocks. */
public final class BlockTotals {
  private int blocks;
  private long rows;
  private long storedBytes;
  private long rowBytes;
  private long binaryBytes;

  public static BlockTotals of(Iterable<StoredBlock> blocks) {
    BlockTotals totals = new BlockTotals();
    blocks.forEach(totals::add);
    return totals;
  }

  public BlockTotals add(StoredBlock block) {
    blocks++;
    rows += block.rows;
    storedBytes += block.length;
    rowBytes += block.rowBytes;
    binaryBytes += block.binaryBytes;
    return this;
  }

  public int blocks() {
    return blocks;
  }

  public long rows() {
    return rows;
  }

  public long storedBytes() {
    return storedBytes;
  }

  public long rowBytes() {
    return rowBytes;
  }

  public long binaryBytes() {
    return binaryBytes;
  }
}
