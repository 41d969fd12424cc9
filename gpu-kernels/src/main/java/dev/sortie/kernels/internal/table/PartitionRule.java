package dev.sortie.kernels.internal.table;

import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.List;

/** How the rows of a table find their partitions. */
public sealed interface PartitionRule {
  int partitions();

  /**
   * A row's partition is the number of bounds that are smaller than it.
   *
   * @param bounds at least one row, in the keys' order; column i holds the values of key i
   */
  record RangeRule(List<KeyColumn> keys, Table bounds) implements PartitionRule {
    @Override
    public int partitions() {
      return bounds.rows() + 1;
    }
  }

  /** By a 32-bit column of ids from 0 to {@code partitions - 1}, with no nulls. */
  record IdRule(int column, int partitions) implements PartitionRule {}
}
