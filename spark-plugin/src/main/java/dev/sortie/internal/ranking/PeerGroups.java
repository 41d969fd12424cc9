package dev.sortie.internal.ranking;

import dev.sortie.internal.groups.PeerDetector;
import dev.sortie.internal.rows.RowBuffer;
import dev.sortie.internal.sort.SortedPartitions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** Passes on sorted rows, having read each group of peers to its end to learn its size. */
final class PeerGroups extends AbstractIterator<InternalRow> {
  private final Iterator<InternalRow> sorted;
  private final PeerDetector peers;

  /** Peers keep their order in a sort, so it serves as a queue that spills. */
  private final SortedPartitions overflow;

  private final RowBuffer buffer;
  private final UnsafeRow buffered;
  private final UnsafeRow nextGroupsFirst;
  private boolean isReadAhead;
  private @Nullable Iterator<InternalRow> largeGroup;
  private long size;
  private long given;

  PeerGroups(
      Iterator<InternalRow> sorted, int fields, PeerDetector peers, SortedPartitions overflow) {
    this.sorted = sorted;
    this.peers = peers;
    this.overflow = overflow;
    buffer = new RowBuffer(fields);
    buffered = new UnsafeRow(fields);
    nextGroupsFirst = UnsafeRow.createFromByteArray(0, fields);
  }

  /** Of the group that the last row was in. */
  long groupSize() {
    return size;
  }

  @Override
  public boolean hasNext() {
    // A sort frees its memory when it is asked for a row beyond its last.
    boolean inGroup = largeGroup == null ? given < size : largeGroup.hasNext();
    if (!inGroup && size == 0) {
      var unused = nextPeer();
    }
    return inGroup || isReadAhead;
  }

  @Override
  public InternalRow next() {
    if (given == size && hasNext()) {
      readGroup();
    }
    long index = given++;
    if (largeGroup != null) {
      return largeGroup.next();
    }
    buffer.point(buffered, (int) index);
    return buffered;
  }

  private void readGroup() {
    buffer.clear();
    buffer.add(nextGroupsFirst);
    isReadAhead = false;
    largeGroup = null;
    size = 1;
    given = 0;
    while (!buffer.isFull()) {
      UnsafeRow peer = nextPeer();
      if (peer == null) {
        return;
      }
      buffer.add(peer);
    }
    readLargeGroup();
  }

  private void readLargeGroup() {
    long inBuffer = size;
    largeGroup =
        overflow.of(
            0,
            sink -> {
              for (int i = 0; i < inBuffer; i++) {
                buffer.point(buffered, i);
                sink.addRow(buffered);
              }
              for (UnsafeRow peer = nextPeer(); peer != null; peer = nextPeer()) {
                sink.addRow(peer);
              }
              return false;
            });
    var unused = largeGroup.hasNext();
  }

  /** Null at the group's end. */
  private @Nullable UnsafeRow nextPeer() {
    if (isReadAhead || !sorted.hasNext()) {
      return null;
    }
    UnsafeRow row = (UnsafeRow) sorted.next();
    if (peers.startsGroup(row)) {
      nextGroupsFirst.copyFrom(row);
      isReadAhead = true;
      return null;
    }
    size++;
    return row;
  }
}
