package dev.sortie.kernels.internal.order;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import java.io.Serializable;
import java.util.List;

/**
 * Finds the first rows of each group among ordered ones, by their keys alone. This is the host's
 * way, and groups.cuh is the device's.
 *
 * @param groupKeys how many of the leading keys are the group's
 * @param peerKeys how many keys after those decide whether two rows share a rank; none if no two do
 * @param isDense whether a rank follows the one before it, however many rows shared that
 */
public record GroupCut(int groupKeys, int peerKeys, boolean isDense, int lastRank)
    implements Serializable {
  public List<KeyColumn> group(List<KeyColumn> keys) {
    return keys.subList(0, groupKeys);
  }

  public List<KeyColumn> peers(List<KeyColumn> keys) {
    return keys.subList(groupKeys, groupKeys + peerKeys);
  }

  /** Closes up an order of 32-bit row numbers, and returns how many are left. */
  public int keep(Table table, List<KeyColumn> keys, long order, int count) {
    List<KeyColumn> group = group(keys);
    List<KeyColumn> peers = peers(keys);
    List<KeyColumn> compared = keys.subList(0, groupKeys + peerKeys);
    KeyPrefetch prefetch = new KeyPrefetch(table);
    int[] rows = prefetch.rows();
    int kept = 0;
    int previous = -1;
    int position = 0;
    int rank = 0;
    for (int from = 0; from < count; from += rows.length) {
      int some = Math.min(rows.length, count - from);
      for (int i = 0; i < some; i++) {
        rows[i] = Memory.getInt(order + 4L * (from + i));
      }
      prefetch.touch(compared, 0, some);
      for (int i = 0; i < some; i++) {
        int row = rows[i];
        position++;
        if (previous < 0 || differ(group, table, previous, row)) {
          position = 1;
          rank = 1;
        } else if (rank <= lastRank && (peerKeys == 0 || differ(peers, table, previous, row))) {
          rank = isDense ? rank + 1 : position;
        }
        Memory.putInt(order + 4L * kept, row);
        kept += rank <= lastRank ? 1 : 0;
        previous = row;
      }
    }
    return kept;
  }

  private static boolean differ(List<KeyColumn> keys, Table table, int left, int right) {
    return RowOrder.compare(keys, table, left, table, right) != 0;
  }
}
