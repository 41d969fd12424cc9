package dev.sortie.internal.groups;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Ranks sorted rows within their groups. It copies only their keys. */
final class RankCounter {
  private final GroupLimit limit;
  private final UnsafeProjection grouping;

  /** Null where ties do not share a rank. */
  private final @Nullable PeerDetector peers;

  /** It starts with no bytes, and so equals no row. */
  private final UnsafeRow group;

  private long position;
  private long rank;

  RankCounter(GroupLimit limit) {
    this.limit = limit;
    grouping = limit.grouping();
    peers =
        limit.ranking() == RankFormula.ROW_NUMBER ? null : new PeerDetector(limit.rankingKeys());
    group = UnsafeRow.createFromByteArray(0, Math.max(1, limit.groupKeys()));
  }

  /** Of the last row, if that was wanted. */
  int rank() {
    return (int) rank;
  }

  /** Must be shown every row, in order. */
  boolean isWanted(InternalRow row) {
    UnsafeRow itsGroup = grouping.apply(row);
    if (!itsGroup.equals(group)) {
      group.copyFrom(itsGroup);
      position = 0;
      rank = 0;
      if (peers != null) {
        peers.forget();
      }
    }
    position++;
    if (rank <= limit.lastRank() && (peers == null || peers.startsGroup(row))) {
      rank = limit.ranking() == RankFormula.DENSE_RANK ? rank + 1 : position;
    }
    return rank <= limit.lastRank();
  }
}
