package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.store.ReusedBuffer;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.cpu.sort.RangeSearch;
import dev.sortie.kernels.internal.cpu.sort.RangeWords;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Groups spans by the bucket that their rows' keys fall in.
 *
 * <pre>
 * slab  | the bounds' spans and keys | some rows' spans and keys | work | their buckets |
 * </pre>
 */
final class BucketGrouper {
  /** Rows whose keys take this much stay in the cache while they are searched for. */
  private static final long STEP_BYTES = 2 << 20;

  // Rows are moved if so many of a block fall in each bucket, and they are no wider.
  private static final int LEAST_NEIGHBOURS = 2;
  private static final int MOST_MOVED_ROW_BYTES = 128;

  final SpanBounds bounds;
  private final boolean hasWholeBlocks;
  private final ReusedBuffer rowCopy = new ReusedBuffer();
  private final OperatorContext context;
  private final KeyReader keyReader;
  private final RunBlocks run;
  private final List<KeyColumn> keysAndSpan;
  private final long boundBytes;
  private int step = SpanBuckets.CHUNK_ROWS;
  private int[] buckets = new int[0];
  private long[] ungrouped = new long[0];
  private @Nullable Slab slab;
  private Table boundKeys = new Table(0, List.of());

  /**
   * Where each bucket but the last ends.
   *
   * @param rows the spans of the rows that have the bounds' keys
   * @param lastSpans of the rows that tie with a bound, those up to this span come before it
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record SpanBounds(long[] rows, long[] lastSpans) {
    static final long NO_TIES = -1;
    static final long ALL_TIES = Long.MAX_VALUE;

    int buckets() {
      return rows.length + 1;
    }

    /** A bound that leaves out its ties is followed by the same one with them. */
    boolean enclosesOneKey(int bucket) {
      return bucket > 0 && lastSpans[bucket - 1] == NO_TIES;
    }
  }

  /**
   * Key i must be in column i.
   *
   * @param hasWholeBlocks whether each chunk lists whole blocks, whose rows have not been moved
   */
  BucketGrouper(
      OperatorContext context,
      KeyReader keyReader,
      List<KeyColumn> keys,
      RunBlocks run,
      SpanBounds bounds,
      boolean hasWholeBlocks) {
    this.hasWholeBlocks = hasWholeBlocks;
    this.context = context;
    this.keyReader = keyReader;
    this.run = run;
    this.bounds = bounds;
    keysAndSpan = new ArrayList<>(keys);
    keysAndSpan.add(KeyColumn.ascending(keys.size(), KeyColumn.Kind.SIGNED));
    boundBytes = tableBytes(bounds.rows, 0, bounds.rows.length);
  }

  /** Keeps the order within each bucket, and returns where each starts and the last ends. */
  int[] group(long[] chunk) {
    if (buckets.length < chunk.length) {
      buckets = new int[chunk.length];
      ungrouped = new long[chunk.length];
    }
    for (int from = 0; from < chunk.length; ) {
      from += findBuckets(chunk, from);
    }
    System.arraycopy(chunk, 0, ungrouped, 0, chunk.length);
    if (hasWholeBlocks) {
      moveRows(chunk);
    }
    return scatter(ungrouped, buckets, chunk);
  }

  /**
   * Each narrow row of a bucket would miss the cache twice, for its key and for its copy. Moving it
   * next to the bucket's others in its block, which is in the cache now, costs far less.
   */
  private void moveRows(long[] chunk) {
    int[] work = new int[bounds.buckets() + 1];
    for (int from = 0; from < chunk.length; ) {
      Block block = run.blocks.get(RunBlocks.block(chunk[from]));
      if (block.rows() >= LEAST_NEIGHBOURS * bounds.buckets()
          && block.rowBytes() <= MOST_MOVED_ROW_BYTES * block.rows()) {
        run.regroup(ungrouped, buckets, from, work, rowCopy.apply(block.rowBytes()));
      }
      from += block.rows();
    }
    for (int i = 0; i < bounds.rows.length; i++) {
      int place = Arrays.binarySearch(chunk, bounds.rows[i]);
      bounds.rows[i] = place < 0 ? bounds.rows[i] : ungrouped[place];
    }
  }

  /** Each count is two places on, so that the filling leaves each start in its own. */
  private int[] scatter(long[] from, int[] ids, long[] to) {
    int[] next = new int[bounds.buckets() + 2];
    for (int i = 0; i < to.length; i++) {
      next[ids[i] + 2]++;
    }
    for (int i = 1; i < next.length; i++) {
      next[i] += next[i - 1];
    }
    for (int i = 0; i < to.length; i++) {
      to[next[ids[i] + 1]++] = from[i];
    }
    return next;
  }

  /** Does as many of the rows as the slab has room for, and returns how many. */
  private int findBuckets(long[] chunk, int from) {
    long room = Math.min(context.memory().slabLimit() - boundBytes, STEP_BYTES);
    int count;
    long tableBytes;
    do {
      count = Math.min(step, chunk.length - from);
      tableBytes = tableBytes(chunk, from, from + count);
      step =
          (int)
              Math.max(
                  1,
                  Math.min(
                      SpanBuckets.CHUNK_ROWS, room * 4 / 5 * count / stepBytes(tableBytes, count)));
    } while (count > 1 && stepBytes(tableBytes, count) > room);
    Slab claimed = context.claimSlab(boundBytes + stepBytes(tableBytes, count));
    if (claimed != slab) {
      slab = claimed;
      boundKeys = read(bounds.rows, 0, bounds.rows.length, claimed.address);
      Memory.copyFromArray(bounds.lastSpans, 0, claimed.address, 8L * bounds.rows.length);
    }
    Table rows = read(chunk, from, count, claimed.address + boundBytes);
    long work = claimed.address + boundBytes + tableBytes;
    long ids = work + RangeWords.BUFFER_BYTES;
    new RangeSearch(rows, keysAndSpan, boundKeys).findPartitions(ids, work);
    Memory.copyToArray(ids, buckets, 4L * from, 4L * count);
    return count;
  }

  private static long stepBytes(long tableBytes, int rows) {
    return tableBytes + RangeWords.BUFFER_BYTES + 4L * rows;
  }

  private long tableBytes(long[] spans, int from, int to) {
    return RunMemoryNeeds.spanBytes(to - from)
        + keyReader.tableBytes(to - from, keyReader.binaryBytes(run, spans, from, to));
  }

  private Table read(long[] spans, int from, int count, long address) {
    Memory.copyFromArray(spans, 8L * from, address, 8L * count);
    Table keys =
        keyReader.read(run, address, count, false, address + RunMemoryNeeds.spanBytes(count));
    List<Column> columns = new ArrayList<>(keys.columns().subList(0, keysAndSpan.size() - 1));
    columns.add(new Column(Long.BYTES, 0, 0, address));
    return new Table(count, columns);
  }
}
