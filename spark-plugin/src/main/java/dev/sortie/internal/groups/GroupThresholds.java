package dev.sortie.internal.groups;

import dev.sortie.internal.groups.GroupLimit.Ranking;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.KeyRows;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.map.BytesToBytesMap;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparator;
import org.jspecify.annotations.Nullable;

/**
 * For each group, the best values so far of the first ranking key, as Spark's 8-byte sort prefixes.
 * A row whose prefix comes after all of a full set cannot be wanted. The table takes execution
 * memory.
 *
 * <p>A group's entry is a count of its rows up to the last rank, a count of its prefixes, and those
 * prefixes in order.
 */
final class GroupThresholds {
  /** Beyond this a table would hold too few groups to be of use. */
  static final int MAX_RANK = 4096;

  private static final long MAX_BYTES = 16 << 20;
  private static final long PAGE_BYTES = 256 << 10;
  private static final int FIRST_CAPACITY = 1024;
  private static final int ROWS = 0;
  private static final int COUNT = 4;
  private static final int PREFIXES = 8;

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

  private final TaskMemoryManager memory;
  private final int lastRank;
  private final boolean countsTiesOnce;
  private final UnsafeProjection grouping;
  private final UnsafeProjection toKey;
  private final UnsafeProjection toPrefix;
  private final long nullPrefix;
  private final PrefixComparator comparator;
  private final long[] newEntry;
  private @Nullable BytesToBytesMap table;

  GroupThresholds(GroupLimit limit, TaskContext task) {
    memory = task.taskMemoryManager();
    lastRank = limit.lastRank();
    countsTiesOnce = limit.ranking() == Ranking.DENSE_RANK;
    grouping = limit.grouping();
    SortOrder key = limit.rankingKeys().get(0);
    // Spark rounds a wide decimal in place for its prefix, so it must be given a copy.
    toKey = UnsafeProjection.create(Scala.<Expression>seq(List.of(key.child())));
    SortOrder firstKey = KeyRows.byField(0, key);
    SortPrefix prefix = new SortPrefix(firstKey);
    toPrefix = UnsafeProjection.create(Scala.<Expression>seq(List.of(prefix)));
    nullPrefix = prefix.nullValue();
    comparator = SortPrefixUtils.getPrefixComparator(firstKey);
    newEntry = new long[1 + lastRank];
    Platform.putInt(newEntry, Platform.LONG_ARRAY_OFFSET + (long) ROWS, 1);
    Platform.putInt(newEntry, Platform.LONG_ARRAY_OFFSET + (long) COUNT, 1);
  }

  Standing add(InternalRow row) {
    if (table == null) {
      table = new BytesToBytesMap(memory, FIRST_CAPACITY, PAGE_BYTES);
    }
    UnsafeRow key = toPrefix.apply(toKey.apply(row));
    long prefix = key.isNullAt(0) ? nullPrefix : key.getLong(0);
    UnsafeRow group = grouping.apply(row);
    BytesToBytesMap.Location entry =
        table.lookup(group.getBaseObject(), group.getBaseOffset(), group.getSizeInBytes());
    if (entry.isDefined()) {
      return update(entry.getValueBase(), entry.getValueOffset(), prefix);
    }
    newEntry[1] = prefix;
    // The table cannot spill. Spark's page size is a sixteenth or more of a task slot's memory.
    boolean added =
        table.getTotalMemoryConsumption() < Math.min(MAX_BYTES, 2 * memory.pageSizeBytes())
            && entry.append(
                group.getBaseObject(),
                group.getBaseOffset(),
                group.getSizeInBytes(),
                newEntry,
                Platform.LONG_ARRAY_OFFSET,
                Long.BYTES * newEntry.length);
    return added ? Standing.FIRST : Standing.UNKNOWN;
  }

  private Standing update(Object base, long entry, long prefix) {
    int count = Platform.getInt(base, entry + COUNT);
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
      Platform.putInt(base, entry + COUNT, newCount);
    }
    int rows = Platform.getInt(base, entry + ROWS);
    if (rows == lastRank) {
      return Standing.SURPLUS;
    }
    Platform.putInt(base, entry + ROWS, rows + 1);
    return Standing.EARLY;
  }

  private int placeAfterTies(Object base, long first, int count, long prefix) {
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

  private static long at(Object base, long first, int index) {
    return Platform.getLong(base, first + 8L * index);
  }

  /** Forgets every group, and frees the memory. */
  void clear() {
    if (table != null) {
      table.free();
      table = null;
    }
  }
}
