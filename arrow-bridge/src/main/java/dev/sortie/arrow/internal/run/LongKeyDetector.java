package dev.sortie.arrow.internal.run;

import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Watches a sort's input for keys whose binaries cost more to copy into the slab than to compare.
 */
final class LongKeyDetector {
  /** Of each binary, once they have turned out long. */
  static final int KEPT_BYTES = 32;

  private static final int MAX_MEAN_BYTES = 128;

  /** Fewer bytes say little of the rest, and cost little to copy. */
  private static final int MIN_BYTES = 64 << 10;

  private final int[] binaryKeys;
  private final BlockTotals input = new BlockTotals();

  LongKeyDetector(List<KeyColumn> keys) {
    binaryKeys =
        IntStream.range(0, keys.size())
            .filter(key -> keys.get(key).kind() == KeyColumn.Kind.BYTES)
            .toArray();
  }

  boolean areLongAfter(StoredBlock block) {
    input.add(block);
    return input.binaryBytes()
        > Math.max(MIN_BYTES, input.rows() * binaryKeys.length * MAX_MEAN_BYTES);
  }

  int firstKey() {
    return binaryKeys[0];
  }
}
