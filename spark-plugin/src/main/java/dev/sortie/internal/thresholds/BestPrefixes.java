package dev.sortie.internal.thresholds;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.KeyEvaluator;
import dev.sortie.internal.keys.RowLayout;
import java.util.List;
import org.apache.spark.memory.SparkOutOfMemoryError;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SortPrefix;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SortPrefixUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.map.BytesToBytesMap;
import org.apache.spark.util.collection.unsafe.sort.PrefixComparator;
import org.jspecify.annotations.Nullable;

/**
 * For each group, the best values so far of the first ranking key, as Spark's 8-byte sort prefixes.
 * A row whose prefix comes after all of a full set cannot be wanted.
 *
 * <p>A group's entry is a count of its prefixes, and those prefixes in order. The table takes only
 * execution memory that it is granted, and a group that finds no room there has no threshold.
 */
final class BestPrefixes {
  private static final long MAX_BYTES = 16 << 20;
  private static final int PAGE_BYTES = 256 << 10;
  private static final int FIRST_SLOTS = 64;

  private final int lastRank;
  private final boolean countsTiesOnce;

  /** Rows that have nothing to be ranked by all get one prefix, and the earliest are wanted. */
  private final boolean tiesLose;

  private final UnsafeProjection grouping;
  private final UnsafeProjection toKey;
  private final UnsafeProjection toPrefix;
  private final long nullPrefix;
  private final PrefixComparator comparator;
  private final TaskMemoryManager memory;
  private final long maxBytes;
  private final long[] emptyEntry;
  private @Nullable BytesToBytesMap table;
  private boolean isFull;

  BestPrefixes(
      UnsafeProjection grouping,
      List<SortOrder> rankingKeys,
      int lastRank,
      boolean countsTiesOnce,
      TaskMemoryManager memory) {
    this.grouping = grouping;
    this.lastRank = lastRank;
    this.countsTiesOnce = countsTiesOnce;
    this.memory = memory;
    // It cannot spill. Spark's page size is about a sixteenth of a task slot's memory.
    maxBytes = Math.min(MAX_BYTES, 2 * memory.pageSizeBytes());
    emptyEntry = new long[1 + lastRank];
    tiesLose = rankingKeys.isEmpty();
    SortOrder key =
        tiesLose ? RowLayout.ascending(new Literal(0, DataTypes.IntegerType)) : rankingKeys.get(0);
    // Spark rounds a wide decimal in place for its prefix, so it must be given a copy.
    toKey = UnsafeProjection.create(Scala.<Expression>seq(List.of(key.child())));
    SortOrder firstKey = KeyEvaluator.byField(0, key);
    SortPrefix prefix = new SortPrefix(firstKey);
    toPrefix = UnsafeProjection.create(Scala.<Expression>seq(List.of(prefix)));
    nullPrefix = prefix.nullValue();
    comparator = SortPrefixUtils.getPrefixComparator(firstKey);
  }

  /** If the row is not beaten, later ones must reckon with it. */
  boolean isBeaten(InternalRow row) {
    BytesToBytesMap.Location entry = entryOf(grouping.apply(row));
    if (entry == null) {
      return false;
    }
    UnsafeRow key = toPrefix.apply(toKey.apply(row));
    long prefix = key.isNullAt(0) ? nullPrefix : key.getLong(0);
    return !admit(entry.getValueBase(), entry.getValueOffset(), prefix);
  }

  private BytesToBytesMap.@Nullable Location entryOf(UnsafeRow group) {
    if (table == null && !isFull) {
      try {
        table = new BytesToBytesMap(memory, FIRST_SLOTS, PAGE_BYTES);
      } catch (SparkOutOfMemoryError refused) {
        isFull = true;
      }
    }
    if (table == null) {
      return null;
    }
    Object base = group.getBaseObject();
    var entry = table.lookup(base, group.getBaseOffset(), group.getSizeInBytes());
    if (!entry.isDefined() && !isFull) {
      isFull =
          table.getUsed() + group.getSizeInBytes() > maxBytes
              || !entry.append(
                  base,
                  group.getBaseOffset(),
                  group.getSizeInBytes(),
                  emptyEntry,
                  Platform.LONG_ARRAY_OFFSET,
                  Long.BYTES * emptyEntry.length);
    }
    return entry.isDefined() ? entry : null;
  }

  private boolean admit(@Nullable Object base, long entry, long prefix) {
    int count = Platform.getInt(base, entry);
    long first = entry + Long.BYTES;
    if (count == lastRank
        && (tiesLose || comparator.compare(prefix, at(base, first, count - 1)) > 0)) {
      return false;
    }
    int place = placeAfterTies(base, first, count, prefix);
    boolean ties = place > 0 && comparator.compare(prefix, at(base, first, place - 1)) == 0;
    if (place < lastRank && !(ties && countsTiesOnce)) {
      int newCount = Math.min(lastRank, count + 1);
      for (int i = newCount - 1; i > place; i--) {
        Platform.putLong(base, first + 8L * i, at(base, first, i - 1));
      }
      Platform.putLong(base, first + 8L * place, prefix);
      Platform.putInt(base, entry, newCount);
    }
    return true;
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

  boolean isFull() {
    return isFull;
  }

  /** Forgets every group, and frees the memory. */
  void clear() {
    if (table != null) {
      table.free();
    }
    table = null;
    isFull = false;
  }
}
