package dev.sortie.internal.ranking;

/** Where a row stands among all. Positions and groups count from 1. */
final class RowPlace {
  long allRows;
  long position;
  long firstPeer;
  long lastPeer;
  long peerGroup;
}
