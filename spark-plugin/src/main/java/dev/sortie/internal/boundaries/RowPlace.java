package dev.sortie.internal.boundaries;

/** Where a row stands in its group. Positions and peer groups count from 1. */
public final class RowPlace {
  private long position;
  private long firstPeer;
  private long peerGroup;

  /** Moves to the next row, which has this mark. */
  public void advance(byte mark) {
    if (MarkedBatches.startsGroup(mark)) {
      position = 0;
      peerGroup = 0;
    }
    position++;
    if (MarkedBatches.startsPeers(mark)) {
      firstPeer = position;
      peerGroup++;
    }
  }

  public long position() {
    return position;
  }

  public long firstPeer() {
    return firstPeer;
  }

  /** Takes a {@linkplain RankFormula#isRunning running} formula. */
  public long rank(RankFormula formula) {
    return formula == RankFormula.ROW_NUMBER
        ? position
        : formula == RankFormula.DENSE_RANK ? peerGroup : firstPeer;
  }
}
