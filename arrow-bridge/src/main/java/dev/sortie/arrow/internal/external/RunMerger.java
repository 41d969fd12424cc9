package dev.sortie.arrow.internal.external;

import static java.util.Objects.requireNonNull;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.SmallKeyTable;
import dev.sortie.arrow.internal.run.BlockTotals;
import dev.sortie.arrow.internal.run.RunOrder;
import dev.sortie.arrow.internal.run.RunSorter;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Merges runs of any length in bounded memory, a round at a time.
 *
 * <p>A round takes one block from every run, and then more from whichever run's rows end soonest,
 * until it is full. Where the soonest then ends is the cut: no row that is still waiting comes
 * before it. The other runs' last blocks straddle the cut and are loaded again in the next round,
 * where the rows already given out sort first and are skipped.
 */
final class RunMerger implements AutoCloseable {
  private final OperatorContext context;
  private final RunSorter sorter;
  private final long roundBytes;
  private final List<KeyColumn> keys;
  private final List<Cursor> cursors = new ArrayList<>();
  private int alreadyGiven;

  /** The rows that one round gives, at least one. The caller closes the run before the next. */
  record Round(RunOrder run, int from, int to) {}

  RunMerger(
      OperatorContext context,
      SortSchema schema,
      RunSorter sorter,
      long roundBytes,
      List<SortedRun> runs) {
    this.context = context;
    this.sorter = sorter;
    this.roundBytes = roundBytes;
    keys = sorter.comparator.orderedKeys();
    for (SortedRun run : runs) {
      cursors.add(new Cursor(run, cursors.size()));
    }
  }

  /** One run's part in a round. */
  private final class Cursor {
    final SortedRun run;
    final int index;
    final SmallKeyTable keyMemory = new SmallKeyTable(context.engine().allocator());
    final List<Block> taken = new ArrayList<>();
    Iterator<StoredBlock> waiting;
    Table lastKeys = new Table(0, List.of());
    private @Nullable Block last;

    Cursor(SortedRun run, int index) {
      this.run = run;
      this.index = index;
      waiting = run.blocks.iterator();
    }

    void take(StoredBlock stored, PinnedBlocks pins) {
      // It must be loaded even without room, but the asking makes newer blocks spill.
      var unused = pins.makeRoomFor(stored);
      Block block = sorter.pin(pins, stored);
      taken.add(block);
      last = block;
      lastKeys = sorter.outerKeys(block, true, keyMemory);
    }

    RowBatch lastRow() {
      return sorter.outerRow(requireNonNull(last), true);
    }
  }

  boolean hasNext() {
    return cursors.stream().anyMatch(cursor -> !cursor.run.blocks.isEmpty());
  }

  /** The caller holds the lock of the task's memory. */
  Round next() {
    long start = System.nanoTime();
    Round round = null;
    while (round == null) {
      PinnedBlocks pins = new PinnedBlocks(context.store());
      BlockTotals taken = new BlockTotals();
      round = mergeRound(planRound(pins, taken), pins, taken);
    }
    context.statistics().mergeNanos += System.nanoTime() - start;
    return round;
  }

  /** Returns the run that ends soonest of those with more to come, if any. */
  private @Nullable Cursor planRound(PinnedBlocks pins, BlockTotals taken) {
    BlockTotals tried = new BlockTotals();
    PriorityQueue<Cursor> soonest = new PriorityQueue<>(this::compareLastRows);
    for (Cursor cursor : cursors) {
      cursor.waiting = cursor.run.blocks.iterator();
      if (cursor.waiting.hasNext()) {
        StoredBlock block = cursor.waiting.next();
        tried.add(block);
        taken.add(block);
        cursor.take(block, pins);
      }
      if (cursor.waiting.hasNext()) {
        soonest.add(cursor);
      }
    }
    long maxRows = 4L * cursors.size() * context.maxRunRows();
    long maxBytes = Math.max(roundBytes, MergePlan.BLOCKS_PER_RUN * taken.storedBytes());
    while (!soonest.isEmpty()) {
      Cursor cursor = soonest.remove();
      StoredBlock block = cursor.waiting.next();
      tried.add(block);
      if (tried.rows() > maxRows || tried.storedBytes() > maxBytes || !sorter.limits.fits(tried)) {
        return cursor;
      }
      taken.add(block);
      cursor.take(block, pins);
      if (cursor.waiting.hasNext()) {
        soonest.add(cursor);
      }
    }
    return null;
  }

  private int compareLastRows(Cursor left, Cursor right) {
    return compare(left.lastKeys, 0, left::lastRow, left, right);
  }

  /** Compares a row of one run with the last that another has in this round. */
  private int compare(Table table, int row, Supplier<RowBatch> whole, Cursor run, Cursor other) {
    int order = sorter.comparator.compare(table, row, whole, other.lastKeys, other::lastRow);
    return order != 0 ? order : Integer.compare(run.index, other.index);
  }

  /** Returns null if the round gave no rows, or has to be planned again, smaller. */
  private @Nullable Round mergeRound(@Nullable Cursor cut, PinnedBlocks pins, BlockTotals taken) {
    List<Cursor> active = cursors.stream().filter(cursor -> !cursor.taken.isEmpty()).toList();
    List<Block> blocks = new ArrayList<>();
    int[] ends = new int[active.size()];
    for (int i = 0, loaded = 0; i < ends.length; ends[i++] = loaded) {
      for (Block block : active.get(i).taken) {
        blocks.add(block);
        loaded += block.rows();
      }
      active.get(i).taken.clear();
    }
    RunOrder merged =
        sorter.orderAll(
            pins,
            blocks,
            taken,
            blocks.size() > active.size(),
            (session, table, scratch) -> session.merge(table, keys, ends, scratch));
    if (merged == null) {
      return null;
    }
    int from = alreadyGiven;
    int to = 0;
    alreadyGiven = 0;
    for (int i = 0; i < ends.length; i++) {
      int beforeCut = countUpTo(cut, merged, i == 0 ? 0 : ends[i - 1], ends[i], active.get(i));
      to += beforeCut;
      alreadyGiven += dropGiven(active.get(i).run, beforeCut);
    }
    if (to == from) {
      merged.close();
      return null;
    }
    return new Round(merged, from, to);
  }

  private int countUpTo(@Nullable Cursor cut, RunOrder merged, int from, int to, Cursor run) {
    // The cut is its own run's last row, which must not be taken for a tie with itself.
    int low = cut == null || cut.index == run.index ? to : from;
    int high = to;
    while (cut != null && low < high) {
      int middle = (low + high) >>> 1;
      if (compare(merged.keys(), middle, () -> merged.rows().unsorted(middle), run, cut) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - from;
  }

  /** Frees a run's blocks that are wholly given out, and returns the given rows of the next. */
  private int dropGiven(SortedRun run, int given) {
    while (!run.blocks.isEmpty() && run.blocks.element().rows <= given) {
      StoredBlock block = run.blocks.remove();
      given -= block.rows;
      context.store().free(block);
    }
    return given;
  }

  @Override
  public void close() {
    for (Cursor cursor : cursors) {
      cursor.keyMemory.close();
      cursor.run.blocks.forEach(context.store()::free);
      cursor.run.blocks.clear();
    }
  }
}
