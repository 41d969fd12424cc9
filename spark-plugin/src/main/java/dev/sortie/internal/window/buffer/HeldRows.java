package dev.sortie.internal.window.buffer;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.internal.boundaries.MarkedBatches;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A window's rows, from the oldest that a frame still needs to the last that one has asked for.
 * They are numbered from the task's first. A few pages stay at hand, and any more wait in the
 * store.
 */
public final class HeldRows {
  /** With those that were read back, they take about what a store holds without asking. */
  private static final int RESIDENT_PAGES = 4;

  private static final int READ_BACK_PAGES = 4;

  private final MarkedBatches input;
  private final ResultSlots slots;
  private final Supplier<BlockStore> store;

  /** By their first rows. */
  private final NavigableMap<Long, RowPage> resident = new TreeMap<>();

  private final NavigableMap<Long, StoredBlock> stored = new TreeMap<>();

  /** Shared, since most cursors are near one another. */
  private final Deque<RowPage> readBack = new ArrayDeque<>();

  private final RowCursor groupScan;
  private RowPage last = new RowPage();
  private @Nullable RowPage spare;

  /** How many of the input batch's rows are held already. */
  private int taken;

  /** The rows before this one are known to be in the current group, or an earlier one. */
  private long knownEnd;

  private boolean hasGroupEnded;

  /** The store is asked for only if it is needed. */
  public HeldRows(MarkedBatches input, ResultSlots slots, Supplier<BlockStore> store) {
    this.input = input;
    this.slots = slots;
    this.store = store;
    resident.put(0L, last);
    groupScan = newCursor();
  }

  public RowCursor newCursor() {
    return new RowCursor(this, slots.fields());
  }

  /** Whether there is such a row in any group. It is at most one past the last that was read. */
  public boolean exists(long row) {
    return row < last.first + last.rows || readMore();
  }

  public void startGroup(long firstRow) {
    knownEnd = firstRow + 1;
    hasGroupEnded = false;
  }

  /** Whether the current group reaches as far as this row. */
  public boolean isInGroup(long row) {
    return row < knownEnd || (!hasGroupEnded && scanTo(row));
  }

  private boolean scanTo(long row) {

    while (knownEnd <= row) {
      if (!exists(knownEnd) || MarkedBatches.startsGroup(groupScan.at(knownEnd).mark())) {
        hasGroupEnded = true;
        return false;
      }
      knownEnd++;
    }
    return true;
  }

  /** Reads all of the current group, and gives the number of the row after it. */
  public long groupEnd() {
    var unused = isInGroup(Long.MAX_VALUE);
    return knownEnd;
  }

  private boolean readMore() {
    if (taken == input.batch().rows()) {
      if (!input.next()) {
        return false;
      }
      taken = 0;
    }
    int added = last.add(input, taken, slots);
    if (added == 0) {
      turnPage();
      added = last.add(input, taken, slots);
    }
    taken += added;
    return true;
  }

  /** A full page that goes to the store is not reused, since a cursor may still point into it. */
  private void turnPage() {
    if (resident.size() == RESIDENT_PAGES) {
      stored.put(last.first, last.putIn(store.get()));
      resident.remove(last.first);
      keepAtHand(last);
    }
    last = (spare == null ? new RowPage() : spare).reuseFor(last.first + last.rows);
    spare = null;
    resident.put(last.first, last);
  }

  RowPage pageOf(long row) {
    if (row >= last.first) {
      return last;
    }
    Map.Entry<Long, RowPage> atHand = resident.floorEntry(row);
    if (atHand != null && holds(atHand.getValue(), row)) {
      return atHand.getValue();
    }
    for (RowPage page : readBack) {
      if (holds(page, row)) {
        return page;
      }
    }
    Map.Entry<Long, StoredBlock> block = requireNonNull(stored.floorEntry(row));
    return keepAtHand(RowPage.read(store.get(), block.getValue(), block.getKey()));
  }

  private static boolean holds(RowPage page, long row) {
    return row >= page.first && row < page.first + page.rows;
  }

  private RowPage keepAtHand(RowPage page) {
    if (readBack.size() == READ_BACK_PAGES) {
      readBack.removeLast();
    }
    readBack.addFirst(page);
    return page;
  }

  /** Lets go of the pages before the one with this row, which is not past the current one. */
  public void releaseBefore(long row) {
    knownEnd = Math.max(knownEnd, row);
    while (endsBy(resident.firstEntry().getValue(), row)) {
      spare = resident.pollFirstEntry().getValue();
    }
    while (!stored.isEmpty() && stored.firstKey() + stored.firstEntry().getValue().rows <= row) {
      store.get().free(stored.pollFirstEntry().getValue());
    }
  }

  private boolean endsBy(RowPage page, long row) {
    return page != last && page.first + page.rows <= row;
  }
}
