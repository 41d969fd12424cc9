package dev.sortie.arrow.internal.external;

import dev.sortie.arrow.internal.batch.SortSchema;
import dev.sortie.arrow.internal.codec.SmallKeyTable;
import dev.sortie.arrow.internal.run.BlockTotals;
import dev.sortie.arrow.internal.run.BucketedRun;
import dev.sortie.arrow.internal.run.OutputRows;
import dev.sortie.arrow.internal.run.RowBlockWriter;
import dev.sortie.arrow.internal.run.RunOrder;
import dev.sortie.arrow.internal.run.RunSorter;
import dev.sortie.arrow.internal.run.StoredRowQueue;
import dev.sortie.arrow.internal.store.PinnedBlocks;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.kernels.internal.block.Block;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.ObjIntConsumer;

/** The runs of one sort that wait to be merged, in input order. */
final class RunsToMerge {
  private final OperatorContext context;
  private final SortSchema schema;
  private final RunSorter sorter;
  private final MergePlan plan;
  private final List<SortedRun> runs = new ArrayList<>();
  private BlockTotals totals = new BlockTotals();

  RunsToMerge(OperatorContext context, SortSchema schema, RunSorter sorter, RowBlockWriter writer) {
    this.context = context;
    this.schema = schema;
    this.sorter = sorter;
    plan = new MergePlan(writer, context.engine().slabShare());
  }

  boolean isEmpty() {
    return runs.isEmpty();
  }

  BlockTotals totals() {
    return totals;
  }

  /** Copies the rows in their order, and closes them. */
  void add(RunOrder sorted) {
    try (sorted) {
      SortedRun run = new SortedRun();
      plan.append(run, sorted, 0, sorted.count());
      add(run);
    }
  }

  /** The same, a bucket at a time. */
  void add(BucketedRun buckets) {
    try (buckets) {
      SortedRun run = new SortedRun();
      for (RunOrder next = buckets.next(); next != null; next = buckets.next()) {
        try (RunOrder bucket = next) {
          plan.append(run, bucket, 0, bucket.count());
        }
      }
      add(run);
    }
  }

  private void add(SortedRun run) {
    run.blocks.forEach(totals::add);
    runs.add(run);
  }

  /** Leaves one run of the first rows, and shows the last of them by its place in a round. */
  void keepFirst(long limit, ObjIntConsumer<RunOrder> onLastRow) {
    reduceToOneMerge(limit);
    SortedRun first = mergeAndRemove(runs, limit, onLastRow);
    totals = new BlockTotals();
    add(first);
  }

  /** Takes all the runs, and gives their first rows. */
  OutputRows merge(long limit) {
    joinRunsThatDoNotOverlap();
    reduceToOneMerge(limit);
    OutputRows merged =
        runs.size() == 1 && limit >= totals.rows()
            ? StoredRowQueue.of(context.store(), sorter.rowBlocks(), runs.get(0).blocks)
            : new MergedRows(context.store(), merger(runs), Math.min(limit, totals.rows()));
    runs.clear();
    totals = new BlockTotals();
    return merged;
  }

  /** Input that is in order, or in reverse, then needs no merge. Only neighbours are joined. */
  private void joinRunsThatDoNotOverlap() {
    Deque<SortedRun> joined = new ArrayDeque<>();
    for (SortedRun run : runs) {
      SortedRun earlier = joined.peekLast();
      if (earlier != null && compareEnds(earlier, run) <= 0) {
        joined.add(joined.removeLast().followedBy(run));
      } else if (earlier != null && compareEnds(run, earlier) < 0) {
        joined.add(run.followedBy(joined.removeLast()));
      } else {
        joined.add(run);
      }
    }
    runs.clear();
    runs.addAll(joined);
  }

  /** Compares one run's last row with another's first. */
  private int compareEnds(SortedRun left, SortedRun right) {
    if (left.blocks.isEmpty() || right.blocks.isEmpty()) {
      return 0;
    }
    try (PinnedBlocks pins = new PinnedBlocks(context.store());
        SmallKeyTable lastKeys = new SmallKeyTable(context.engine().allocator());
        SmallKeyTable firstKeys = new SmallKeyTable(context.engine().allocator())) {
      Block last = sorter.pin(pins, left.blocks.getLast());
      Block first = sorter.pin(pins, right.blocks.getFirst());
      return sorter.comparator.compare(
          sorter.outerKeys(last, true, lastKeys),
          0,
          () -> sorter.outerRow(last, true),
          sorter.outerKeys(first, false, firstKeys),
          () -> sorter.outerRow(first, false));
    }
  }

  private RunMerger merger(List<SortedRun> group) {
    return new RunMerger(context, schema, sorter, plan.roundBytes, group);
  }

  /** Merges only neighbours, which keeps ties in order, and no more of them than it must. */
  private void reduceToOneMerge(long limit) {
    for (int at = 0; runs.size() > plan.fanIn(runs); at++) {
      if (at + 2 > runs.size()) {
        at = 0;
      }
      int surplus = runs.size() - plan.fanIn(runs);
      int count = Math.min(surplus + 1, plan.fanIn(runs.subList(at, runs.size())));
      runs.add(at, mergeAndRemove(runs.subList(at, at + count), limit, (rows, place) -> {}));
    }
  }

  private SortedRun mergeAndRemove(
      List<SortedRun> group, long limit, ObjIntConsumer<RunOrder> onRowAtLimit) {
    SortedRun merged = new SortedRun();
    try (RunMerger merger = merger(group)) {
      for (long wanted = limit; wanted > 0 && merger.hasNext(); ) {
        RunMerger.Round round = merger.next();
        int count = (int) Math.min(wanted, round.to() - round.from());
        wanted -= count;
        try (RunOrder rows = round.run()) {
          plan.append(merged, rows, round.from(), round.from() + count);
          if (wanted == 0) {
            onRowAtLimit.accept(rows, round.from() + count - 1);
          }
        }
      }
    }
    group.clear();
    return merged;
  }
}
