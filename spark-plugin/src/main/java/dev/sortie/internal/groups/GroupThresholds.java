package dev.sortie.internal.groups;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.KeyRows;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparator;
import org.jspecify.annotations.Nullable;

/**
 * For each group, the best values so far of the first ranking key, as Spark's 8-byte sort prefixes.
 * A row whose prefix comes after all of a full set cannot be wanted.
 *
 * <p>A group's entry is a count of its rows up to the last rank, a count of its prefixes, and those
 * prefixes in order.
 */
final class GroupThresholds {
  /** Beyond this a table would hold too few groups to be of use. */
  static final int MAX_RANK = 4096;

  /** Rows whose cache misses overlap. */
  static final int AHEAD = 64;

  private static final int ROWS = 0;
  private static final int COUNT = Short.BYTES;
  private static final int PREFIXES = 2 * Short.BYTES;

  /** What is known of a row. All but the beaten may be wanted. */
  enum Standing {
    /** Its group is not in the table, which is full. */
    UNKNOWN,
    FIRST,
    /** Its group has no more rows so far than ranks. */
    EARLY,
    /** Its group has more, so a sort would probably drop this row or an earlier one. */
    SURPLUS,
    BEATEN
  }

  private final int lastRank;
  private final boolean countsTiesOnce;
  private final UnsafeProjection grouping;
  private final UnsafeProjection toKey;
  private final UnsafeProjection toPrefix;
  private final long nullPrefix;
  private final PrefixComparator comparator;
  private final GroupTable table;
  private final int[] hashes = new int[AHEAD];

  GroupThresholds(GroupLimit limit, TaskContext task) {
    table = new GroupTable(task.taskMemoryManager(), limit.lastRank());
    lastRank = limit.lastRank();
    countsTiesOnce = limit.ranking() == RankFormula.DENSE_RANK;
    grouping = limit.grouping();
    SortOrder key = limit.rankingKeys().get(0);
    // Spark rounds a wide decimal in place for its prefix, so it must be given a copy.
    toKey = UnsafeProjection.create(Scala.<Expression>seq(List.of(key.child())));
    SortOrder firstKey = KeyRows.byField(0, key);
    SortPrefix prefix = new SortPrefix(firstKey);
    toPrefix = UnsafeProjection.create(Scala.<Expression>seq(List.of(prefix)));
    nullPrefix = prefix.nullValue();
    comparator = SortPrefixUtils.getPrefixComparator(firstKey);
  }

  /** Prepares for adding a few of a batch's rows. */
  void expect(ColumnarBatch batch, int from, int to) {
    for (int row = from; row < to; row++) {
      hashes[row - from] = GroupTable.hash(grouping.apply(batch.getRow(row)));
    }
    table.touch(hashes, to - from);
  }

  Standing add(InternalRow row) {
    long entry = table.valueOf(grouping.apply(row));
    if (entry == GroupTable.NO_ROOM) {
      return Standing.UNKNOWN;
    }
    UnsafeRow key = toPrefix.apply(toKey.apply(row));
    return update(table.base(), entry, key.isNullAt(0) ? nullPrefix : key.getLong(0));
  }

  private Standing update(@Nullable Object base, long entry, long prefix) {
    int count = Platform.getShort(base, entry + COUNT);
    long first = entry + PREFIXES;
    if (count == lastRank && comparator.compare(prefix, at(base, first, count - 1)) > 0) {
      return Standing.BEATEN;
    }
    int place = placeAfterTies(base, first, count, prefix);
    boolean ties = place > 0 && comparator.compare(prefix, at(base, first, place - 1)) == 0;
    if (place < lastRank && !(ties && countsTiesOnce)) {
      int newCount = Math.min(lastRank, count + 1);
      for (int i = newCount - 1; i > place; i--) {
        Platform.putLong(base, first + 8L * i, at(base, first, i - 1));
      }
      Platform.putLong(base, first + 8L * place, prefix);
      Platform.putShort(base, entry + COUNT, (short) newCount);
    }
    int rows = Platform.getShort(base, entry + ROWS);
    if (rows == lastRank) {
      return Standing.SURPLUS;
    }
    Platform.putShort(base, entry + ROWS, (short) (rows + 1));
    return rows == 0 ? Standing.FIRST : Standing.EARLY;
  }

  private int placeAfterTies(@Nullable Object base, long first, int count, long prefix) {
    int low = 0;
    for (int high = count; low < high; ) {
      int middle = (low + high) >>> 1;
      if (comparator.compare(at(base, first, middle), prefix) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static long at(@Nullable Object base, long first, int index) {
    return Platform.getLong(base, first + 8L * index);
  }

  int groups() {
    return table.groups();
  }

  long mostGroups() {
    return table.mostGroups();
  }

  /** Forgets every group, and frees the memory. */
  void clear() {
    table.clear();
  }
}
