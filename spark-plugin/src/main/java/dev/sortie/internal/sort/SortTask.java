package dev.sortie.internal.sort;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import dev.sortie.arrow.internal.external.BlockSequencer;
import dev.sortie.arrow.internal.external.ExternalSorter;
import dev.sortie.arrow.internal.external.RangePartitionSorter;
import dev.sortie.arrow.internal.external.TopKSelection;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.internal.executor.TaskScope;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.RowSourceIterator;
import dev.sortie.internal.thresholds.ThresholdFilter;
import dev.sortie.internal.thresholds.TopKThreshold;
import dev.sortie.internal.ties.DeferredFailure;
import dev.sortie.internal.ties.KeyComparator;
import dev.sortie.internal.ties.LaterKeys;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Sorts one partition, or selects its first rows. */
final class SortTask implements RowSource {
  private final SortSpec spec;
  private final RowLayout layout;
  private final int partition;
  private final TaskScope scope;
  private final OperatorContext context;
  private final RowSource output;
  private final @Nullable DeferredFailure failure;
  private final KeyComparator byLaterKeys;
  private boolean hasGivenRows;
  private volatile boolean ended;

  /** Reads all the input. It closes the scope after the last row. */
  SortTask(TaskScope scope, SortSpec spec, int partition, SortTaskInput input) {
    this.scope = scope;
    this.spec = spec;
    this.partition = partition;
    layout = spec.layout();
    context = scope.context();
    failure = spec.isTopK() && layout.keysMayFail() ? new DeferredFailure(layout.allKeys()) : null;
    byLaterKeys = new KeyComparator(layout.laterKeys(), failure);
    long start = System.nanoTime();
    output = sort(input);
    OperatorStatistics statistics = context.statistics();
    statistics.loadNanos = System.nanoTime() - start - statistics.sortNanos - statistics.mergeNanos;
  }

  private RowSource sort(SortTaskInput input) {
    if (spec.isTopK()) {
      return select(input.cursor(context, layout));
    }
    if (input instanceof SortTaskInput.Blocks blocks) {
      return sortBlocks(blocks);
    }
    return sortRows(input.cursor(context, layout), null);
  }

  private RowSource select(InputCursor input) {
    TopKThreshold threshold = new TopKThreshold(layout, partition, byLaterKeys);
    ThresholdFilter candidates = new ThresholdFilter(input, threshold, layout.fields(), false);
    return load(
        prepared(
            new ExternalSorter(
                context, layout.schema(), new TopKSelection(spec.limit(), threshold::lowerTo))),
        loader -> candidates.feedFirst(spec.rowsToRead(), loader));
  }

  /** The rows may be those of blocks that come out of order. */
  private RowSource sortRows(InputCursor input, @Nullable BlockSequencer unordered) {
    ExternalSorter sorter = newSorter(unordered != null);
    return load(
        sorter,
        loader -> {
          if (unordered != null) {
            unordered.onNewOrigin(
                origin -> {
                  loader.flush();
                  sorter.setOrigin(origin);
                });
          }
          input.feedAll(loader);
        });
  }

  private RowSource sortBlocks(SortTaskInput.Blocks input) {
    boolean needsRows = layout.hasHiddenColumns();
    boolean byRange = input.inRanges() && !needsRows;
    BlockSequencer blocks = input.collectWhileTheyFit(context, layout, byRange);
    boolean areOutOfOrder = blocks.areOutOfOrder();
    if (needsRows) {
      return sortRows(SortTaskInput.Blocks.rowsOf(blocks, layout), areOutOfOrder ? blocks : null);
    }
    ExternalSorter sorter = newSorter(areOutOfOrder);
    if (areOutOfOrder) {
      blocks.onNewOrigin(sorter::setOrigin);
    } else if (byRange) {
      return new RangePartitionSorter(context, blocks, sorter);
    }
    while (blocks.hasNext()) {
      sorter.add(blocks.nextBlock());
    }
    sorter.finish();
    return sorter;
  }

  private RowSource load(ExternalSorter sorter, Consumer<BatchLoader> feeder) {
    try (var loader =
        new BatchLoader(
            layout, partition, context.engine().allocator(), sorter::add, sorter::add)) {
      feeder.accept(loader);
      loader.flush();
    }
    sorter.finish();
    return sorter;
  }

  private ExternalSorter newSorter(boolean isUnordered) {
    ExternalSorter sorter =
        isUnordered
            ? ExternalSorter.ofUnorderedInput(context, layout.schema())
            : new ExternalSorter(context, layout.schema(), null);
    if (spec.groups() != null) {
      sorter.wantOnly(spec.groups());
    }
    return prepared(sorter);
  }

  private ExternalSorter prepared(ExternalSorter sorter) {
    if (!layout.laterKeys().isEmpty()) {
      sorter.breakTiesWith(tieOrder(byLaterKeys));
    }
    List<SortOrder> keys = layout.allKeys();
    sorter.cutLongBinaries(
        key -> tieOrder(new KeyComparator(keys.subList(key, keys.size()), failure)));
    scope.onClose(sorter::close);
    return sorter;
  }

  private LaterKeys tieOrder(KeyComparator comparator) {
    return new LaterKeys(comparator, layout.fields(), context.store());
  }

  @Override
  public boolean hasNext() {
    boolean more = !ended && output.hasNext();
    if (!more) {
      end();
    }
    return more;
  }

  @Override
  public void next(RowBatch batch) {
    scope.checkCancelled();
    output.next(batch);
    context.statistics().outputRows += spec.isTopK() ? 0 : batch.rows();
    if (failure != null) {
      failure.raiseUpTo(lastRow(batch));
    } else if (!hasGivenRows && layout.eagerKeys().isEmpty() && layout.keysMayFail()) {
      // Spark's sort evaluates the first key even of a row that it compares with no other.
      var unused = layout.allKeys().get(0).child().eval(lastRow(batch));
    }
    hasGivenRows = true;
  }

  private UnsafeRow lastRow(RowBatch batch) {
    UnsafeRow row = new UnsafeRow(layout.fields());
    RowSourceIterator.point(row, batch, batch.rows() - 1);
    return row;
  }

  /** Frees everything. No more rows follow. */
  void end() {
    ended = true;
    scope.close();
  }
}
