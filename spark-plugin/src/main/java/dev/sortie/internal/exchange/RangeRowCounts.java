package dev.sortie.internal.exchange;

import dev.sortie.arrow.internal.codec.BlockCodec;
import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.transport.OutgoingBlocks;
import java.nio.ByteBuffer;
import java.util.Arrays;
import scala.collection.Iterator;

/**
 * Tells a reducer of ranges where its rows stand among all. Each map task adds its counts to each
 * partition, as a block of no rows, so they are those of the very map outputs that are read.
 *
 * <pre>
 * | no rows: 8 | rows in earlier partitions: 8 | rows in all: 8 |
 * </pre>
 */
public final class RangeRowCounts {
  private static final int ROWS_BEFORE_AT = 8;
  private static final int ALL_ROWS_AT = 16;
  private static final int BYTES = 24;

  private int firstPartition = Integer.MAX_VALUE;
  private long rowsBefore;
  private long allRows;

  /** Adds a map task's counts to its output, and their size to that of each partition. */
  static void write(long[] rows, OutgoingBlocks output, long[] frameBytes) {
    long all = Arrays.stream(rows).sum();
    byte[] counts = new byte[BYTES];
    long before = 0;
    for (int partition = 0; all > 0 && partition < rows.length; partition++) {
      ByteBuffer.wrap(counts).putLong(ROWS_BEFORE_AT, before).putLong(ALL_ROWS_AT, all);
      frameBytes[partition] += output.addUncompressed(partition, counts, BYTES);
      before += rows[partition];
    }
  }

  /** Gives the blocks that hold rows. The counts are whole once those have all been read. */
  public Iterator<TaggedBlock> takeFrom(Iterator<TaggedBlock> blocks) {
    return blocks.filter(
        block -> {
          boolean holdsRows = BlockCodec.rows(block.array()) > 0;
          if (!holdsRows) {
            add(block.tag().partition(), ByteBuffer.wrap(block.array()));
          }
          return holdsRows;
        });
  }

  private void add(int partition, ByteBuffer counts) {
    if (partition < firstPartition) {
      firstPartition = partition;
      rowsBefore = 0;
      allRows = 0;
    }
    if (partition == firstPartition) {
      rowsBefore += counts.getLong(ROWS_BEFORE_AT);
      allRows += counts.getLong(ALL_ROWS_AT);
    }
  }

  public long rowsBefore() {
    return rowsBefore;
  }

  public long allRows() {
    return allRows;
  }
}
