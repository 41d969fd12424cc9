package dev.sortie.internal.bypass;

import static java.util.Objects.requireNonNull;

import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.vectors.SelectedVector;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * Joins what a stage of filters and projections computed to the columns that bypassed it, and gives
 * them as batches. Each of the stage's rows has the computed fields, and then the row's number.
 */
final class BypassCursor implements InputCursor {
  /** The source of an output column that is not one of the scan's. */
  static final int COMPUTED = -1;

  private final Iterator<InternalRow> stage;
  private final int[] sources;
  private final int numberField;
  private final ComputedVectors computed;
  private final NumberedBatches scan;

  private int[] selected = new int[1 << 10];
  private int count;
  private @Nullable InputSink sink;
  private boolean hasFed;

  /** Spark adds to the stage's duration each time that it says so. */
  private boolean hasEnded;

  /**
   * Must be made as soon as the stage's partition is opened.
   *
   * @param sources for each output column, its index in the scan, or {@link #COMPUTED}
   */
  BypassCursor(Iterator<InternalRow> stage, int[] sources, List<DataType> computedTypes) {
    this.stage = stage;
    this.sources = sources;
    numberField = computedTypes.size();
    computed = new ComputedVectors(computedTypes);
    scan = NumberedBatches.claim(this::flush);
  }

  @Override
  public boolean feed(InputSink to) {
    sink = to;
    hasFed = false;
    boolean failed = true;
    try {
      while (!hasFed && !hasEnded) {
        hasEnded = !stage.hasNext();
        if (!hasEnded) {
          select(stage.next());
        }
      }
      failed = false;
    } finally {
      // An error in the keys of an earlier row is the one that Spark would have met first.
      if (failed) {
        flush();
      }
    }
    return hasFed;
  }

  private void select(InternalRow row) {
    if (count == selected.length) {
      selected = Arrays.copyOf(selected, 2 * count);
    }
    selected[count] = scan.indexOf(row.getLong(numberField));
    computed.put(count, row);
    count++;
    if (computed.isFull()) {
      flush();
    }
  }

  private void flush() {
    int rows = count;
    if (rows == 0) {
      return;
    }
    count = 0;
    boolean skipsNone = selected[rows - 1] == rows - 1;
    ColumnVector[] columns = new ColumnVector[sources.length];
    for (int i = 0, field = 0; i < columns.length; i++) {
      if (sources[i] == COMPUTED) {
        columns[i] = computed.vector(field++);
      } else {
        ColumnVector whole = scan.column(sources[i]);
        columns[i] = skipsNone ? whole : new SelectedVector(whole, selected, rows);
      }
    }
    ColumnarBatch batch = new ColumnarBatch(columns, rows);
    InputSink to = requireNonNull(sink);
    if (SelectedVector.isSparse(rows, scan.rows())) {
      batch.rowIterator().forEachRemaining(to::addRow);
    } else {
      to.addBatch(batch);
    }
    computed.clear();
    hasFed = true;
  }
}
