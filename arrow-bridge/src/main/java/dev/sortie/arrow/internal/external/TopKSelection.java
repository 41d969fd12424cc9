package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.run.RowBlockWriter;
import dev.sortie.arrow.internal.run.RunOrder;
import dev.sortie.arrow.internal.store.StoredBlock;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Has a sort keep only the first k of its rows, whenever twice as many have gathered, and shows the
 * kth. Rows that fit one run are selected there, and others by a merge.
 */
public final class TopKSelection {
  // A selection for a small k waits for this many more rows, or for this many bytes in all.
  private static final int MIN_CANDIDATES = 4096;
  private static final int MIN_BYTES = 2 << 20;

  final long k;

  private final Consumer<RowBatch> onThreshold;

  /**
   * Selects at least one row.
   *
   * @param onThreshold is given, now and then, one row: later input that does not come before it is
   *     of no use
   */
  public TopKSelection(long k, Consumer<RowBatch> onThreshold) {
    this.k = k;
    this.onThreshold = onThreshold;
  }

  /** Whether so many rows, of so many bytes, are worth cutting down to k. */
  public static boolean isDue(long k, long rows, long bytes) {
    return rows - k >= k && (rows - k >= MIN_CANDIDATES || bytes >= MIN_BYTES);
  }

  /** Shows a row that has k - 1 others before it. */
  void lowerThreshold(RunOrder sorted, int place) {
    RowBatch kth = new RowBatch();
    sorted.rows().read(place, place + 1, 1, kth);
    onThreshold.accept(kth);
  }

  /** Copies the selected rows, to be sorted again with later input, and closes them. */
  List<StoredBlock> keep(RunOrder best, RowBlockWriter writer) {
    try (best) {
      List<StoredBlock> blocks = new ArrayList<>();
      for (int from = 0; from < best.count(); from += blocks.get(blocks.size() - 1).rows) {
        blocks.add(
            writer.ofSorted(best, from, best.count(), Integer.MAX_VALUE, Long.MAX_VALUE, true));
      }
      return blocks;
    }
  }
}
