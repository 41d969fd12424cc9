package dev.sortie.internal.window.buffer;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.internal.boundaries.MarkedBatches;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * Some rows in a line, with their marks.
 *
 * <pre>
 * stored  | the rows | their marks | where each starts, and the last ends: 4 |
 * </pre>
 */
final class RowPage {
  /** Two of these, which is all that most frames use, stay in a near cache. */
  private static final int FULL_BYTES = 128 << 10;

  /** The number of its first row, among all of the task's. */
  long first;

  int rows;
  byte[] data = new byte[0];
  int[] starts = new int[1];
  byte[] marks = new byte[0];

  /** Spark's limit, and not a sort's: Spark's operators may have widened the row since its sort. */
  static int checkedRowBytes(long bytes) {
    if (bytes > ByteArrayMethods.MAX_ROUNDED_ARRAY_LENGTH) {
      throw new IllegalArgumentException(
          "A row with its window's results takes " + bytes + " bytes, which is over 2 GiB");
    }
    return (int) bytes;
  }

  /** Empties it, for the rows from this number on. */
  RowPage reuseFor(long firstRow) {
    first = firstRow;
    rows = 0;
    return this;
  }

  /** Adds as many of a batch's rows as fit, or one if it is empty, and returns their number. */
  int add(MarkedBatches input, int from, ResultSlots slots) {
    RowBatch batch = input.batch();
    int[] read = batch.starts();
    int added = slots.addedBytes();
    int used = starts[rows];
    long end = used;
    int to = from;
    for (; to < batch.rows(); to++) {
      long next = end + read[to + 1] - read[to] + added;
      if (next > FULL_BYTES && end > 0) {
        break;
      }
      end = next;
    }
    reserve(rows + to - from, checkedRowBytes(end));

    System.arraycopy(input.marks(), from, marks, rows, to - from);
    for (int i = from; i < to; i++) {
      int length = read[i + 1] - read[i];
      slots.widen(batch.data(), read[i], length, data, used);
      used += length + added;
      starts[++rows] = used;
    }
    return to - from;
  }

  private void reserve(int count, int bytes) {
    if (marks.length < count) {
      marks = Arrays.copyOf(marks, 2 * count);
      starts = Arrays.copyOf(starts, 2 * count + 1);
    }
    if (data.length < bytes) {
      data = Arrays.copyOf(data, (int) Math.max(bytes, Math.min(FULL_BYTES, 2L * bytes)));
    }
  }

  StoredBlock putIn(BlockStore store) {
    int bytes = starts[rows];
    int length = checkedRowBytes(bytes + rows + Integer.BYTES * (rows + 1L));
    return store.put(
        new StoredBlock(length, rows, bytes, 0),
        (array, start) ->
            ByteBuffer.wrap(array, start, length)
                .order(ByteOrder.nativeOrder())
                .put(data, 0, bytes)
                .put(marks, 0, rows)
                .asIntBuffer()
                .put(starts, 0, rows + 1));
  }

  static RowPage read(BlockStore store, StoredBlock block, long first) {
    RowPage page = new RowPage().reuseFor(first);
    page.rows = block.rows;
    page.data = new byte[block.rowBytes];
    page.marks = new byte[block.rows];
    page.starts = new int[block.rows + 1];
    store.read(
        block,
        (array, start) ->
            ByteBuffer.wrap(array, start, block.length)
                .order(ByteOrder.nativeOrder())
                .get(page.data)
                .get(page.marks)
                .asIntBuffer()
                .get(page.starts));
    return page;
  }
}
