package dev.sortie.internal.groups;

import dev.sortie.internal.groups.GroupLimit.Ranking;
import dev.sortie.internal.rows.KeyRows;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Ranks sorted rows within their groups. It copies only their keys. */
final class RankCounter {
  private final GroupLimit limit;
  private final UnsafeProjection grouping;

  /** Null where ties do not share a rank. */
  private final @Nullable KeyRows peerKeys;

  /** Both start with no bytes, and so equal no row. */
  private final UnsafeRow group;

  private final UnsafeRow peer;
  private long position;
  private long rank;

  RankCounter(GroupLimit limit) {
    this.limit = limit;
    grouping = limit.grouping();
    peerKeys = limit.ranking() == Ranking.ROW_NUMBER ? null : KeyRows.of(limit.rankingKeys(), 0);
    group = UnsafeRow.createFromByteArray(0, Math.max(1, limit.groupKeys()));
    peer = UnsafeRow.createFromByteArray(0, limit.rankingKeys().size());
  }

  /** Must be shown every row, in order. */
  boolean isWanted(InternalRow row) {
    UnsafeRow itsGroup = grouping.apply(row);
    if (!itsGroup.equals(group)) {
      group.copyFrom(itsGroup);
      position = 0;
      rank = 0;
    }
    position++;
    if (rank <= limit.lastRank() && startsRank(row)) {
      rank = limit.ranking() == Ranking.DENSE_RANK ? rank + 1 : position;
    }
    return rank <= limit.lastRank();
  }

  private boolean startsRank(InternalRow row) {
    if (peerKeys == null) {
      return true;
    }
    UnsafeRow keys = peerKeys.evaluate(row);
    boolean starts = position == 1 || peerKeys.ordering().compare(peer, keys) != 0;
    if (starts) {
      peer.copyFrom(keys);
    }
    return starts;
  }
}
