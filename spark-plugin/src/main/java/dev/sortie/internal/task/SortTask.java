package dev.sortie.internal.task;

import dev.sortie.arrow.internal.Arrivals;
import dev.sortie.arrow.internal.BatchSource;
import dev.sortie.arrow.internal.BatchView;
import dev.sortie.arrow.internal.BlockFormat;
import dev.sortie.arrow.internal.Sorter;
import dev.sortie.arrow.internal.Statistics;
import dev.sortie.internal.rows.BatchLoader;
import dev.sortie.internal.rows.BatchRows;
import dev.sortie.internal.rows.RowLayout;
import dev.sortie.internal.rows.Storage;
import java.util.function.Consumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Sorts one partition of rows, columnar batches or an exchange's blocks. */
final class SortTask implements BatchSource {
  private final SortSpec spec;
  private final RowLayout layout;
  private final int partition;
  private final TaskScope scope;
  private final Statistics statistics;
  private final Sorter sorter;
  private final @Nullable Threshold threshold;
  private final BatchSource output;
  private @Nullable Exception heldBackFailure;

  /** Reads all the input. */
  SortTask(
      TaskContext task, SortSpec spec, int partition, Iterator<?> input, boolean inputIsBlocks) {
    this.spec = spec;
    this.partition = partition;
    layout = spec.layout();
    scope = new TaskScope(task, spec.setup());
    statistics = scope.operation().statistics();
    if (spec.limit() == Sorter.NO_LIMIT) {
      threshold = null;
      sorter = new Sorter(scope.operation(), layout.ordering());
    } else {
      threshold = new Threshold(layout);
      // The row after the last shows whether that one ties.
      long kept = spec.limit() + (layout.keysMayFail() ? 1 : 0);
      sorter = new Sorter(scope.operation(), layout.ordering(), kept, threshold::lowerTo);
    }
    scope.onClose(sorter::close);

    long start = System.nanoTime();
    if (inputIsBlocks) {
      loadBlocks(task, input);
    } else {
      load(input);
    }
    output = sorter.finish();
    statistics.loadNanos = System.nanoTime() - start - statistics.sortNanos - statistics.mergeNanos;
  }

  private void loadBlocks(TaskContext task, Iterator<?> blocks) {
    Arrivals arrivals =
        new Arrivals(
            scope.operation().store(), new BlockFormat(Storage.columnTypes(layout.payloadTypes())));
    while (blocks.hasNext()) {
      arrivals.add((byte[]) blocks.next());
    }
    if (layout.hasHiddenColumns()) {
      load(
          new BatchRows(
              layout.payloadTypes(),
              () -> new DecodedBlocks(task, arrivals, layout.payloadTypes())));
    } else {
      sorter.addAll(arrivals);
    }
  }

  private void load(Iterator<?> input) {
    try (BatchLoader loader =
        new BatchLoader(layout, partition, scope.engine().allocator(), sorter::add)) {
      if (threshold == null) {
        while (input.hasNext()) {
          loader.add(input.next());
        }
      } else {
        loadCandidates(input, loader, threshold);
      }
      loader.flush();
      heldBackFailure = loader.heldBackFailure();
    }
  }

  private void loadCandidates(Iterator<?> input, BatchLoader loader, Threshold bar) {
    long wanted = spec.inputIsSorted() ? spec.limit() : Long.MAX_VALUE;
    while (wanted > 0 && input.hasNext()) {
      Object next = input.next();
      if (next instanceof ColumnarBatch batch) {
        wanted -= batch.numRows();
        if (!bar.isSet()) {
          loader.add(batch);
          continue;
        }
        for (int i = 0; i < batch.numRows(); i++) {
          InternalRow row = batch.getRow(i);
          if (bar.admits(row)) {
            loader.add(row);
          }
        }
      } else {
        wanted--;
        if (bar.admits((InternalRow) next)) {
          loader.add(next);
        }
      }
    }
  }

  @Nullable Exception heldBackFailure() {
    return heldBackFailure;
  }

  @Override
  public boolean hasNext() {
    boolean more = output.hasNext();
    if (!more) {
      end();
    }
    return more;
  }

  @Override
  public void next(Consumer<BatchView> reader) {
    scope.checkCancelled();
    output.next(
        batch -> {
          statistics.outputRows += spec.limit() == Sorter.NO_LIMIT ? batch.rows() : 0;
          reader.accept(batch);
        });
  }

  /** Frees everything. No more batches follow. */
  void end() {
    scope.close();
  }
}
