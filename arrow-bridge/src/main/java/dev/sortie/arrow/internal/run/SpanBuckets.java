package dev.sortie.arrow.internal.run;

import java.util.ArrayList;
import java.util.List;

/**
 * Spans that are grouped into buckets by their keys. They stay in chunks, which are so small that a
 * full heap has room for them.
 */
final class SpanBuckets {
  static final int CHUNK_ROWS = 48 << 10;

  private final List<long[]> chunks;
  private final BucketGrouper.SpanBounds bounds;

  /** For each chunk, where each bucket starts in it, and where the last ends. */
  private final List<int[]> starts;

  private int nextBucket;

  /** Rearranges the chunks, whose spans ascend. */
  SpanBuckets(List<long[]> chunks, BucketGrouper grouper) {
    this.chunks = chunks;
    bounds = grouper.bounds;
    starts = chunks.stream().map(grouper::group).toList();
  }

  boolean hasNext() {
    return nextBucket < bounds.buckets();
  }

  boolean doAllOfNextTie() {
    return bounds.enclosesOneKey(nextBucket);
  }

  /** The next bucket's spans, ascending, in chunks that are full but for the last. */
  List<long[]> next() {
    int bucket = nextBucket++;
    int left = starts.stream().mapToInt(each -> each[bucket + 1] - each[bucket]).sum();
    List<long[]> joined = new ArrayList<>();
    long[] open = new long[0];
    for (int i = 0, filled = 0; i < chunks.size(); i++) {
      for (int from = starts.get(i)[bucket], end = starts.get(i)[bucket + 1]; from < end; ) {
        if (filled == open.length) {
          open = new long[Math.min(left, CHUNK_ROWS)];
          joined.add(open);
          left -= open.length;
          filled = 0;
        }
        int some = Math.min(end - from, open.length - filled);
        System.arraycopy(chunks.get(i), from, open, filled, some);
        from += some;
        filled += some;
      }
    }
    return joined;
  }
}
