package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.run.BlockTotals;
import dev.sortie.arrow.internal.run.BucketedRun;
import dev.sortie.arrow.internal.run.GatheredRows;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.run.RowBlockWriter;
import dev.sortie.arrow.internal.run.RunMemoryNeeds;
import dev.sortie.arrow.internal.run.RunOrder;
import dev.sortie.arrow.internal.run.RunSorter;
import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.arrow.internal.store.StoredBlock;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the row blocks of one sort into runs as large as memory allows, and sorts those. Under a
 * top-k it drops the rows that have lost. The caller holds the lock of the task's memory.
 */
final class RunFormation {
  static final long NO_LIMIT = Long.MAX_VALUE;

  /** Memory is never too short for a run of this size. */
  private static final long MIN_RUN_BYTES = 1 << 20;

  /** When memory is short, a run takes this part of the rows that wait, or of all earlier runs'. */
  private static final int SHORT_RUN_DIVISOR = 16;

  private final OperatorContext context;
  private final BlockStore store;
  private final BackendCalls calls;
  private final RunSorter sorter;
  private final RowBlockWriter writer;
  private final @Nullable TopKSelection topK;
  private final RunsToMerge runs;
  private final Deque<StoredBlock> waiting = new ArrayDeque<>();
  private BlockTotals waitingTotals = new BlockTotals();
  private @Nullable GroupCut groups;

  RunFormation(
      OperatorContext context,
      BackendCalls calls,
      SortSchema schema,
      RunSorter sorter,
      RowBlockWriter writer,
      @Nullable TopKSelection topK) {
    this.context = context;
    this.calls = calls;
    this.sorter = sorter;
    this.writer = writer;
    this.topK = topK;
    store = context.store();
    runs = new RunsToMerge(context, schema, sorter, writer);
  }

  void wantOnly(GroupCut selection) {
    groups = selection;
  }

  /** Whether a GPU could as well take the sort's columns: it has no row yet, and wants them all. */
  boolean isUnused() {
    return topK == null && waiting.isEmpty() && runs.isEmpty();
  }

  void add(StoredBlock rows) {
    sorter.comparator.watch(rows);
    waiting.add(rows);
    waitingTotals.add(rows);
    while (overflows()) {
      addRun(topK == null && store.isShort() ? shortRunBytes() : Long.MAX_VALUE);
    }
    if (topK != null
        && TopKSelection.isDue(
            topK.k,
            waitingTotals.rows() + runs.totals().rows(),
            waitingTotals.storedBytes() + runs.totals().storedBytes())) {
      select(topK);
    }
  }

  private void select(TopKSelection selection) {
    while (!waiting.isEmpty()) {
      RunOrder best = sortOldest();
      if (runs.isEmpty() && waiting.isEmpty()) {
        waiting.addAll(selection.keep(best, writer));
        waitingTotals = BlockTotals.of(waiting);
        return;
      }
      runs.add(best);
    }
    runs.keepFirst(selection.k, selection::lowerThreshold);
  }

  /** Whether more waits than one run can take. */
  private boolean overflows() {
    return !waiting.isEmpty()
        && (waitingTotals.rows() > context.maxRunRows()
            || !(maySplit()
                ? RunMemoryNeeds.isAddressable(waitingTotals)
                : sorter.limits.fits(waitingTotals))
            || (waitingTotals.storedBytes() >= MIN_RUN_BYTES && store.isShort()));
  }

  /** A GPU merges runs sooner than the CPU could split one, and a top-k soon drops most rows. */
  private boolean maySplit() {
    return topK == null && !calls.hasGpu();
  }

  private boolean mustSplit() {
    return maySplit() && !sorter.limits.fits(waitingTotals);
  }

  /**
   * Such a run spills whole. Small ones spill hardly more than must go, and since they grow, a
   * large sort still has few.
   */
  private long shortRunBytes() {
    long larger = Math.max(waitingTotals.storedBytes(), runs.totals().storedBytes());
    return Math.max(MIN_RUN_BYTES, larger / SHORT_RUN_DIVISOR);
  }

  private void addRun(long mostBytes) {
    if (mustSplit()) {
      runs.add(sorter.splitOldest(waiting, mostBytes, groups));
      waitingTotals = BlockTotals.of(waiting);
    } else {
      runs.add(sortOldest(mostBytes));
    }
  }

  private long limit() {
    return topK == null ? NO_LIMIT : topK.k;
  }

  private RunOrder sortOldest() {
    return sortOldest(Long.MAX_VALUE);
  }

  private RunOrder sortOldest(long mostBytes) {
    RunOrder run = sorter.sortOldest(waiting, mostBytes, limit(), groups);
    waitingTotals = BlockTotals.of(waiting);
    if (topK != null && run.count() == topK.k) {
      topK.lowerThreshold(run, run.count() - 1);
    }
    return run;
  }

  /** Ends the input, and gives all its rows in order. */
  OutputRows finish() {
    if (runs.isEmpty()
        && mustSplit()
        && store.canHoldMore(sorter.heapBytesToSplit(waitingTotals))) {
      BucketedRun run = sorter.splitOldest(waiting, Long.MAX_VALUE, groups);
      waitingTotals = BlockTotals.of(waiting);
      if (waiting.isEmpty()) {
        return run.gather();
      }
      runs.add(run);
    } else if (runs.isEmpty() && !waiting.isEmpty() && !mustSplit()) {
      RunOrder run = sortOldest();
      if (waiting.isEmpty()) {
        return new GatheredRows(store, run, 0, run.count());
      }
      runs.add(run);
    }
    // Sorted in parts, the last rows need not spill: each part's copy takes the room of the one
    // before.
    long mostBytes =
        store.canHoldMore(waitingTotals.storedBytes()) ? Long.MAX_VALUE : shortRunBytes();
    while (!waiting.isEmpty()) {
      addRun(mostBytes);
    }
    // Only a GPU's runs are held to the budgets, and more of those is no help to a sort that
    // spills.
    if (topK == null && calls.hasGpu() && context.statistics().spilledBytes == 0) {
      sorter.limits.report(runs.totals());
    }
    return runs.merge(limit());
  }
}
