package dev.sortie.arrow.internal.partition;

import dev.sortie.arrow.internal.batch.BatchView;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Sizes a map task's next buffer by the rows that it has seen. */
final class PartitionBufferSizer {
  /**
   * A buffer grows until each partition fills most of a block, since every block repeats its
   * dictionaries.
   */
  private static final long BYTES_PER_PARTITION = Block.MAX_ROW_BYTES * 7L / 8;

  private static final long SMALLEST_WANTED_BYTES = 8 << 20;

  /**
   * A buffer of this many bytes of rows is made even if thousands of columns' padding overdraws the
   * budget.
   */
  private static final long LEAST_ROW_BYTES = 256 << 10;

  /** Rows differ, so each column of binaries gets this much more than its mean needs. */
  private static final double BINARY_MARGIN = 1.125;

  private final BlockSchema shipped;
  private final int partitions;

  /** By column, as decoded. */
  private final double[] binaryBytes;

  private final int leastRowBytes;
  private long rows;
  private double meanRowBytes;
  private int lastCapacity = Table.MAX_ROWS;

  /**
   * How a buffer is laid out in the slab: its table, then each row's partition, then the scratch.
   *
   * @param binaryRoom by column
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record BufferLayout(int capacity, long[] binaryRoom, long tableBytes) {
    long idsBytes() {
      return (4L * capacity + 63) & -64;
    }

    long scratchBytes() {
      return Scratch.bytesToPartition(capacity, binaryRoom.length, tableBytes);
    }

    long slabBytes() {
      return tableBytes + idsBytes() + scratchBytes();
    }
  }

  PartitionBufferSizer(BlockSchema shipped, int columns, int partitions) {
    this.shipped = shipped;
    leastRowBytes = Math.max(1, shipped.leastRowBytes());
    this.partitions = partitions;
    binaryBytes = new double[columns];
  }

  void observe(BatchView batch) {
    rows += batch.rows();
    for (int i = 0; i < binaryBytes.length; i++) {
      Column column = batch.table().column(i);
      BinaryDictionary dictionary = batch.dictionaries().get(i);
      if (dictionary != null) {
        binaryBytes[i] +=
            (double) dictionary.bytes() * batch.rows() / Math.max(1, dictionary.entries() - 1);
      } else if (column.isVariable()) {
        binaryBytes[i] += column.offset(batch.rows()) - column.offset(0);
      }
    }
    meanRowBytes =
        leastRowBytes + Arrays.stream(binaryBytes, 0, shipped.columns()).sum() / (double) rows;
  }

  /** About what so many rows take as Spark's. */
  long rowBytes(long count) {
    return (long) (meanRowBytes * (double) count);
  }

  /** About how many blocks so many rows make. */
  int blocks(int count) {
    return (int) Math.min(count, Math.max(partitions, rowBytes(count) / Block.MAX_ROW_BYTES));
  }

  /**
   * The largest that fits, up to the size that is wanted. It always holds the batch's row {@code
   * first}.
   */
  BufferLayout plan(BatchView batch, int first, int maxRows, Predicate<BufferLayout> fits) {
    long wanted = Math.max(SMALLEST_WANTED_BYTES, BYTES_PER_PARTITION * partitions) / rowBytes(1);
    BufferLayout layout =
        layOut(
            batch,
            first,
            (int)
                Math.max(
                    1,
                    Math.min(
                        wanted, Math.min(maxRows, Math.min(Table.MAX_ROWS, 4L * lastCapacity)))));
    while (layout.capacity > 1
        && rowBytes(layout.capacity) > LEAST_ROW_BYTES
        && !fits.test(layout)) {
      layout = layOut(batch, first, (int) (layout.capacity * 7L / 8));
    }
    lastCapacity = layout.capacity;
    return layout;
  }

  private BufferLayout layOut(BatchView batch, int first, int capacity) {
    List<Column> columns = batch.table().columns();
    long binaries = columns.stream().filter(Column::isVariable).count();
    long[] room = new long[columns.size()];
    for (int i = 0; i < room.length; i++) {
      Column column = columns.get(i);
      if (column.isVariable()) {
        // The share of the whole is for a column whose binaries come in bursts.
        long expected =
            (long) (BINARY_MARGIN * binaryBytes[i] * capacity / (double) rows)
                + rowBytes(capacity) / (32 * binaries);
        room[i] = Math.max(expected, column.offset(first + 1) - column.offset(first));
      }
    }
    return new BufferLayout(capacity, room, PartitionBuffer.bytes(batch, capacity, room));
  }
}
