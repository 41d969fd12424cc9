package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.RowOrder;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What rows are ordered by: the keys that a back end gets, and then any order of their ties. */
public final class RunComparator {
  private final List<KeyColumn> keys;
  private final KeyReader keyReader;
  private @Nullable TieFinder ties;
  private @Nullable Consumer<StoredBlock> inputWatcher;

  RunComparator(List<KeyColumn> keys, KeyReader keyReader) {
    this.keys = keys;
    this.keyReader = keyReader;
  }

  /** With origins, the last of the schema's keys is the rows' place in the input. */
  public void breakTiesWith(TieOrder breaker, boolean hasOrigins) {
    ties = new TieFinder(breaker, keys.subList(0, keys.size() - (hasOrigins ? 1 : 0)), hasOrigins);
  }

  /**
   * Lets it order by the start of a binary that turns out long, and leave the rest to the order of
   * ties that the function gives for that key and all after it.
   */
  public void cutLongBinaries(IntFunction<TieOrder> fromKey, boolean hasOrigins) {
    LongKeyDetector binaries = new LongKeyDetector(keys);
    inputWatcher =
        block -> {
          if (binaries.areLongAfter(block)) {
            int key = binaries.firstKey();
            keyReader.cutBinariesAt(LongKeyDetector.KEPT_BYTES);
            ties = new TieFinder(fromKey.apply(key), keys.subList(0, key + 1), hasOrigins);
            inputWatcher = null;
          }
        };
  }

  /** It must see each block of input before it orders it, and not during a merge. */
  public void watch(StoredBlock input) {
    if (inputWatcher != null) {
      inputWatcher.accept(input);
    }
  }

  public @Nullable TieFinder ties() {
    return ties;
  }

  /** What a back end orders by. */
  public List<KeyColumn> orderedKeys() {
    return ties == null ? keys : ties.keys();
  }

  /**
   * Compares a row of one table of keys with the first of another. It asks for the rows only if a
   * tie order needs them.
   */
  public int compare(
      Table left, int i, Supplier<RowBatch> leftRow, Table right, Supplier<RowBatch> rightRow) {
    return ties == null
        ? RowOrder.compare(keys, left, i, right, 0)
        : ties.compare(left, i, leftRow, right, 0, rightRow);
  }
}
