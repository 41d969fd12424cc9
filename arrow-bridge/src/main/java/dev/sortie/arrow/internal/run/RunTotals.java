package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.store.StoredBlock;

/** Adds up blocks. */
public final class RunTotals {
  private int blocks;
  private long rows;
  private long storedBytes;
  private long rowBytes;
  private long binaryBytes;

  public static RunTotals of(Iterable<StoredBlock> blocks) {
    RunTotals totals = new RunTotals();
    blocks.forEach(totals::add);
    return totals;
  }

  public RunTotals add(StoredBlock block) {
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
