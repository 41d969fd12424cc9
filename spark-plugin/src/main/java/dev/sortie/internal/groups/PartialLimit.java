package dev.sortie.internal.groups;

import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.sort.SortedPartitions;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Before a shuffle, gives every row that may be wanted, and fewer of the others. Rows that tie keep
 * their order. It only filters, unless that misses much, and then it sorts the rest.
 *
 * @param selectsVectors whether every column is of a type that a selection of a vector can give
 * @param isExact whether to sort regardless, so that the input's order does not decide which
 *     unwanted rows go on
 */
public record PartialLimit(
    GroupLimit limit,
    SortedPartitions sort,
    boolean selectsVectors,
    boolean isExact,
    SQLMetric outputRows)
    implements OperatorInput.CursorStage {
  @Override
  public InputCursor open(int partition, InputCursor input) {
    return new Survivors(partition, input);
  }

  private final class Survivors implements InputCursor {
    final int partition;
    InputCursor source;

    /** Null once the rest is being sorted. */
    @Nullable GroupFilter filter;

    Survivors(int partition, InputCursor input) {
      this.partition = partition;
      if (limit.lastRank() > GroupThresholds.MAX_RANK) {
        source = sorted(input);
      } else {
        GroupFilter first = new GroupFilter(input, limit, selectsVectors, TaskContext.get());
        filter = first;
        source = first;
      }
    }

    InputCursor sorted(InputCursor input) {
      return OperatorInput.cursor(limit.ofSorted(sort.of(partition, input)));
    }

    @Override
    public boolean feed(InputSink sink) {
      if (filter != null && (isExact || filter.missesMuch())) {
        source = sorted(filter);
        filter = null;
      }
      return source.feed(
          new InputSink() {
            @Override
            public void addRow(InternalRow row) {
              outputRows.add(1);
              sink.addRow(row);
            }

            @Override
            public void addBatch(ColumnarBatch batch) {
              outputRows.add(batch.numRows());
              sink.addBatch(batch);
            }
          });
    }
  }
}
