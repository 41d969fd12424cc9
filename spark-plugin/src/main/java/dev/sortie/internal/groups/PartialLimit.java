package dev.sortie.internal.groups;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.executor.TaskScope;
import dev.sortie.internal.loading.BatchLoader;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.thresholds.GroupThresholds;
import dev.sortie.internal.thresholds.ThresholdFilter;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.collection.Iterator;

/**
 * Before a shuffle, gives just the wanted rows of a partition. Those of one group come together and
 * in order, but the groups come in no order.
 *
 * <p>A sort decides. Two steps before it take out the rows whose fate is known without one, and how
 * many those find changes only the time: {@link ThresholdFilter} and {@link SortBypass}.
 *
 * @param selectsVectors whether every column is of a type that a selection of a vector can give
 */
public record PartialLimit(
    GroupLimit limit, OperatorSetup setup, boolean selectsVectors, SQLMetric outputRows)
    implements OperatorInput.CursorStage {
  /** No row is known to be wanted until the input ends, so they all come in one feed. */
  @Override
  public InputCursor open(int partition, InputCursor input) {
    TaskContext task = TaskContext.get();
    InputCursor unbeaten = hasThresholds() ? filtered(input) : input;
    return new InputCursor() {
      boolean isFed;

      @Override
      public boolean feed(InputSink sink) {
        if (isFed) {
          return false;
        }
        isFed = true;
        give(sort(task, partition, unbeaten, sink), sink);
        return true;
      }
    };
  }

  private boolean hasThresholds() {
    return limit.lastRank() <= GroupThresholds.MAX_RANK
        && (limit.rankingKeys().isEmpty()
            ? !limit.laterWinsTies()
            : limit.layout().allKeys().size() > limit.groupKeys());
  }

  private InputCursor filtered(InputCursor input) {
    boolean isDense = limit.ranking() == RankFormula.DENSE_RANK;
    var thresholds =
        new GroupThresholds(limit.grouping(), limit.rankingKeys(), limit.lastRank(), isDense);
    return new ThresholdFilter(input, thresholds, limit.layout().fields(), selectsVectors);
  }

  private Iterator<InternalRow> sort(
      TaskContext task, int partition, InputCursor input, InputSink sink) {
    if (limit.groupKeys() == 0 || !(sink instanceof BatchLoader exchange)) {
      return limit.newSort(setup).of(partition, input);
    }
    try (TaskScope scope = new TaskScope(task, setup);
        SortBypass bypass = new SortBypass(input, limit, exchange, scope.context())) {
      bypass.hold();
      Iterator<InternalRow> sorted = limit.newSort(setup).of(partition, bypass);
      // This has the sort read its input.
      boolean unused = sorted.hasNext();
      outputRows.add(bypass.bypassedRows());
      return sorted;
    }
  }

  private void give(Iterator<InternalRow> sorted, InputSink sink) {
    for (Iterator<InternalRow> wanted = limit.ofSorted(sorted); wanted.hasNext(); ) {
      sink.addRow(wanted.next());
      outputRows.add(1);
    }
  }
}
