package dev.sortie.arrow.internal.partition;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.arrow.internal.batch.ColumnType;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * A queue of batches whose rows' ways are not yet known. They wait in a store with no encoding,
 * which costs a plain copy in and one out. Their dictionaries must outlast them.
 */
public final class HeldBatches implements AutoCloseable {
  private final BlockStore store;
  private final Batch selection;
  private final Deque<HeldBatch> waiting = new ArrayDeque<>();
  private long bytes;

  private record HeldBatch(
      int rows, List<HeldColumn> columns, Map<Integer, BinaryDictionary> dictionaries) {}

  /** The block has the validity, then the offsets, then the values. Either may have no bytes. */
  private record HeldColumn(StoredBlock block, int width, int offsetsAt, int valuesAt) {}

  /** It takes the views of a {@link Batch} of these columns. */
  public HeldBatches(OperatorContext context, List<ColumnType> columns) {
    store = context.store();
    selection = new Batch(columns, context.engine().allocator());
  }

  public void add(BatchView batch) {
    List<HeldColumn> columns = new ArrayList<>();
    for (Column column : batch.table().columns()) {
      columns.add(hold(column, batch.rows()));
    }
    waiting.add(new HeldBatch(batch.rows(), columns, batch.dictionaries()));
  }

  private HeldColumn hold(Column column, int rows) {
    int offsetsAt = column.validity() == 0 ? 0 : (rows + 7) / 8;
    int valuesAt = offsetsAt + (column.isVariable() ? Integer.BYTES * (rows + 1) : 0);
    int valueBytes = column.isVariable() ? column.offset(rows) : column.width() * rows;
    // A narrow value is read as a whole word.
    StoredBlock block = new StoredBlock(valuesAt + valueBytes + Long.BYTES, rows, 0, 0);
    store.put(
        block,
        (array, start) -> {
          Memory.copy(column.validity(), array, start, offsetsAt);
          Memory.copy(column.offsets(), array, start + offsetsAt, valuesAt - offsetsAt);
          Memory.copy(column.values(), array, start + valuesAt, valueBytes);
        });
    bytes += block.length;
    return new HeldColumn(block, column.width(), offsetsAt, valuesAt);
  }

  /** Of all the batches that have been added. */
  public long bytes() {
    return bytes;
  }

  public boolean isEmpty() {
    return waiting.isEmpty();
  }

  public int rowsOfFirst() {
    return waiting.element().rows;
  }

  /** One or more rows of the first batch, in ascending order. It is valid until the next call. */
  public BatchView selectFromFirst(int[] rows, int count) {
    HeldBatch first = waiting.element();
    List<Column> columns = new ArrayList<>();
    for (HeldColumn held : first.columns) {
      int index = columns.size();
      store.read(held.block, (array, start) -> gather(held, array, start, rows, count, index));
      boolean isBinary = held.width == Column.VARIABLE;
      columns.add(
          new Column(
              held.width,
              held.offsetsAt == 0 ? 0 : selection.validity(index),
              isBinary ? selection.offsets(index) : 0,
              fixedValuesOrBinaries(index, first.dictionaries.containsKey(index))));
    }
    return new BatchView(new Table(count, columns), first.dictionaries);
  }

  /** As in any batch, ids take the place of the offsets. */
  private long fixedValuesOrBinaries(int column, boolean holdsIds) {
    return holdsIds ? selection.offsets(column) : selection.values(column);
  }

  private void gather(HeldColumn held, byte[] array, int start, int[] rows, int count, int to) {
    if (held.offsetsAt > 0) {
      gatherBits(array, start, rows, count, selection.validity(to));
    }
    if (held.width == Column.VARIABLE) {
      selection.reserve(to, held.block.length - held.valuesAt);
      gatherBinaries(array, start + held.offsetsAt, start + held.valuesAt, rows, count, to);
    } else {
      long values = fixedValuesOrBinaries(to, waiting.element().dictionaries.containsKey(to));
      gatherWords(array, start + held.valuesAt, held.width, rows, count, values);
    }
  }

  private static void gatherBits(byte[] array, int start, int[] rows, int count, long to) {
    for (int from = 0; from < count; from += Long.SIZE) {
      long word = 0;
      for (int i = from, end = Math.min(count, from + Long.SIZE); i < end; i++) {
        word |= (long) (array[start + (rows[i] >>> 3)] >>> (rows[i] & 7) & 1) << i;
      }
      Memory.putLong(to + from / 8, word);
    }
  }

  /** Garbage lands above each narrow value, where the next value overwrites it. */
  private static void gatherWords(
      byte[] array, int start, int width, int[] rows, int count, long to) {
    for (int word = 0; word < width; word += Long.BYTES) {
      for (int i = 0; i < count; i++) {
        Memory.putLong(
            to + (long) width * i + word, Memory.getLong(array, start + width * rows[i] + word));
      }
    }
  }

  /** The binaries of neighbouring rows move in one copy. */
  private void gatherBinaries(
      byte[] array, int offsets, int binaries, int[] rows, int count, int to) {
    long newOffsets = selection.offsets(to);
    long newBinaries = selection.values(to);
    Memory.putInt(newOffsets, 0);
    for (int i = 0, at = 0; i < count; ) {
      int first = Memory.getInt(array, offsets + Integer.BYTES * rows[i]);
      int length;
      do {
        length = Memory.getInt(array, offsets + Integer.BYTES * (rows[i] + 1)) - first;
        Memory.putInt(newOffsets + (long) Integer.BYTES * ++i, at + length);
      } while (i < count && rows[i] == rows[i - 1] + 1);
      Memory.copy(array, binaries + first, newBinaries + at, length);
      at += length;
    }
  }

  public void dropFirst() {
    waiting.remove().columns.forEach(column -> store.free(column.block));
  }

  /** Frees its native memory. The store, which holds the rest, belongs to the caller. */
  @Override
  public void close() {
    selection.close();
  }
}
