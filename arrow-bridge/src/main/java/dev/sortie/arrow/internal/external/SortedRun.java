package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.store.StoredBlock;
import java.util.ArrayDeque;
import java.util.Deque;

/** Sorted rows that wait as blocks. */
final class SortedRun {
  final Deque<StoredBlock> blocks = new ArrayDeque<>();

  /** The most that one of its blocks takes of the heap. */
  long largestBlockBytes;

  /** The same of the slab. */
  long largestKeyBytes;

  /** Takes the blocks of a run whose rows all come after its own. */
  SortedRun followedBy(SortedRun next) {
    // The smaller one moves, so that joining many runs takes linear time in either direction.
    SortedRun joined = blocks.size() >= next.blocks.size() ? this : next;
    if (joined == this) {
      blocks.addAll(next.blocks);
    } else {
      blocks.descendingIterator().forEachRemaining(next.blocks::addFirst);
    }
    joined.largestBlockBytes = Math.max(largestBlockBytes, next.largestBlockBytes);
    joined.largestKeyBytes = Math.max(largestKeyBytes, next.largestKeyBytes);
    return joined;
  }
}
