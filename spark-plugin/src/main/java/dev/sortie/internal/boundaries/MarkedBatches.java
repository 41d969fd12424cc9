package dev.sortie.internal.boundaries;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.internal.rows.RowSourceIterator;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import scala.collection.Iterator;

/**
 * A sort's batches, with a mark on each row that begins a group or a peer group. The keys are
 * compared while a batch is still in the cache, so it does not matter which back end, run or merge
 * gave the rows their order.
 */
public final class MarkedBatches {
  private static final byte PEERS = 1;

  /** It includes the mark of peers. */
  private static final byte GROUP = 3;

  private final Iterator<InternalRow> sorted;
  private final List<KeyChanges> groupKeys;
  private final List<KeyChanges> peerKeys;
  private final RowBatch batch = new RowBatch();
  private byte[] marks = new byte[1];
  private boolean hasBegun;

  /**
   * Takes {@code UnsafeRow}s, and bound keys that cannot fail. Rows that are not straight from a
   * sort are read one at a time, so that none is computed before it is needed.
   */
  public MarkedBatches(
      Iterator<InternalRow> sorted,
      int fields,
      List<Expression> groupKeys,
      List<Expression> peerKeys) {
    this.sorted = sorted;
    this.groupKeys = KeyChanges.ofGroups(groupKeys, fields, GROUP);
    this.peerKeys = KeyChanges.ofPeers(peerKeys, fields, PEERS);
  }

  public static boolean startsGroup(byte mark) {
    return mark == GROUP;
  }

  public static boolean startsPeers(byte mark) {
    return mark != 0;
  }

  /** Valid until the next is read. */
  public RowBatch batch() {
    return batch;
  }

  /** One for each row of the batch. */
  public byte[] marks() {
    return marks;
  }

  /** Reads another batch, or returns false if there is none. */
  public boolean next() {
    if (!sorted.hasNext()) {
      return false;
    }
    if (sorted instanceof RowSourceIterator batches) {
      batches.nextBatch(batch);
    } else {
      take((UnsafeRow) sorted.next());
    }
    if (marks.length < batch.rows()) {
      marks = new byte[2 * batch.rows()];
    }
    Arrays.fill(marks, 0, batch.rows(), (byte) 0);
    marks[0] = hasBegun ? 0 : GROUP;
    hasBegun = true;
    mark(groupKeys);
    mark(peerKeys);
    return true;
  }

  private void mark(List<KeyChanges> keys) {
    for (int i = 0; i < keys.size(); i++) {
      keys.get(i).mark(batch, marks);
    }
  }

  private void take(UnsafeRow row) {
    if (row.getBaseObject() instanceof byte[] array) {
      int start = (int) (row.getBaseOffset() - Platform.BYTE_ARRAY_OFFSET);
      batch.borrow(array, start, row.getSizeInBytes());
    } else {
      batch.clear();
      batch.list(row.getSizeInBytes());
      row.writeToMemory(batch.reserve(), Platform.BYTE_ARRAY_OFFSET);
    }
  }
}
