package dev.sortie.internal.boundaries;

/** Where a row stands in its group. Positions and runs of peers count from 1. */
public final class RowPlace {
  private long position;
  private long firstPeer;
  private long peerRun;

  /** Moves to the next row, which has this mark. */
  public void advance(byte mark) {
    if (MarkedBatches.startsGroup(mark)) {
      position = 0;
      peerRun = 0;
    }
    position++;
    if (MarkedBatches.startsPeers(mark)) {
      firstPeer = position;
      peerRun++;
    }
  }

  public long position() {
    return position;
  }

  public long firstPeer() {
    return firstPeer;
  }

  public long peerRun() {
    return peerRun;
  }
}
