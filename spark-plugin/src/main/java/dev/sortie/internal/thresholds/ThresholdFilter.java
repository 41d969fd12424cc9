package dev.sortie.internal.thresholds;

import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.vectors.SelectedVector;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Passes on, in input order, the rows that a threshold admits. */
public final class ThresholdFilter implements InputCursor {
  private final InputCursor input;
  private final Threshold threshold;
  private final int fields;
  private final boolean selectsVectors;
  private int[] selected = new int[0];
  private @Nullable FilteringSink filtering;
  private long rowsRead;

  /** If it may not select from vectors, a batch that loses a row goes on as rows. */
  public ThresholdFilter(
      InputCursor input, Threshold threshold, int fields, boolean selectsVectors) {
    this.input = input;
    this.threshold = threshold;
    this.fields = fields;
    this.selectsVectors = selectsVectors;
  }

  @Override
  public boolean feed(InputSink sink) {
    filtering = filtering != null && filtering.sink == sink ? filtering : new FilteringSink(sink);
    boolean more = input.feed(filtering);
    if (!more) {
      threshold.clear();
    }
    return more;
  }

  /** Reads the input until it ends, or has given so many rows, admitted or not. */
  public void feedFirst(long rows, InputSink sink) {
    boolean more = true;
    while (more && rowsRead < rows) {
      more = feed(sink);
    }
  }

  private final class FilteringSink implements InputSink {
    final InputSink sink;

    FilteringSink(InputSink sink) {
      this.sink = sink;
    }

    @Override
    public void addRow(InternalRow row) {
      rowsRead++;
      if (threshold.admits(row)) {
        sink.addRow(row);
      }
    }

    @Override
    public void addBatch(ColumnarBatch batch) {
      int rows = batch.numRows();
      rowsRead += rows;
      int count = threshold.admitsUnseen(rows) ? rows : select(batch);
      if (count == rows) {
        sink.addBatch(batch);
      } else if (selectsVectors && !SelectedVector.isSparse(count, rows)) {
        ColumnVector[] columns = new ColumnVector[fields];
        for (int i = 0; i < fields; i++) {
          columns[i] = new SelectedVector(batch.column(i), selected, count);
        }
        sink.addBatch(new ColumnarBatch(columns, count));
      } else {
        for (int i = 0; i < count; i++) {
          sink.addRow(batch.getRow(selected[i]));
        }
      }
    }
  }

  /** Lists the admitted rows, and returns their number. */
  private int select(ColumnarBatch batch) {
    int rows = batch.numRows();
    if (selected.length < rows) {
      selected = new int[rows];
    }
    int count = 0;
    for (int row = 0; row < rows; row++) {
      if (threshold.admits(batch.getRow(row))) {
        selected[count++] = row;
      }
    }
    return count;
  }
}
