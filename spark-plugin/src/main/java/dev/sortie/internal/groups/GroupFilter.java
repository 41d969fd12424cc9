package dev.sortie.internal.groups;

import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.vectors.SelectedVector;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Drops the rows that earlier ones of their group have beaten, having read only their keys. The
 * others go on in input order. It judges its work after each trial, and rests if that drops little.
 */
final class GroupFilter implements InputCursor {
  private static final int TRIAL_ROWS = 1 << 14;
  private static final int FIRST_REST = 1 << 15;
  private static final int LONGEST_REST = 1 << 20;

  private final InputCursor input;
  private final GroupThresholds thresholds;
  private final int fields;
  private final boolean selectsVectors;

  private int triedRows;
  private int beatenRows;
  private long restingRows;
  private int nextRest = FIRST_REST;
  private int[] selected = new int[0];

  /** If it may not select from vectors, a batch that loses a row goes on as rows. */
  GroupFilter(InputCursor input, GroupLimit limit, boolean selectsVectors, TaskContext task) {
    this.input = input;
    this.selectsVectors = selectsVectors;
    fields = limit.layout().fields();
    thresholds = new GroupThresholds(limit, task);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> thresholds.clear());
  }

  @Override
  public boolean feed(InputSink sink) {
    boolean more =
        input.feed(
            new InputSink() {
              @Override
              public void addRow(InternalRow row) {
                if (admits(row)) {
                  sink.addRow(row);
                }
              }

              @Override
              public void addBatch(ColumnarBatch batch) {
                filter(batch, sink);
              }
            });
    if (!more) {
      thresholds.clear();
    }
    return more;
  }

  private void filter(ColumnarBatch batch, InputSink sink) {
    int rows = batch.numRows();
    if (restingRows > 0) {
      restingRows -= rows;
      sink.addBatch(batch);
      return;
    }
    if (selected.length < rows) {
      selected = new int[rows];
    }
    int count = 0;
    for (int row = 0; row < rows; row++) {
      if (admits(batch.getRow(row))) {
        selected[count++] = row;
      }
    }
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

  private boolean admits(InternalRow row) {
    if (restingRows > 0) {
      restingRows--;
      return true;
    }
    boolean isBeaten = thresholds.isBeaten(row);
    beatenRows += isBeaten ? 1 : 0;
    if (++triedRows == TRIAL_ROWS) {
      judge();
    }
    return !isBeaten;
  }

  private void judge() {
    if (beatenRows >= triedRows / 10) {
      nextRest = FIRST_REST;
    } else {
      restingRows = nextRest;
      nextRest = Math.min(LONGEST_REST, 2 * nextRest);
      // A table with room stays, since its groups may yet come round again.
      if (thresholds.isFull()) {
        thresholds.clear();
      }
    }
    triedRows = 0;
    beatenRows = 0;
  }
}
