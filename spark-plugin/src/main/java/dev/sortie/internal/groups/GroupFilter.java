package dev.sortie.internal.groups;

import dev.sortie.internal.groups.GroupThresholds.Standing;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.InputSink;
import dev.sortie.internal.vectors.SelectedVector;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Drops the rows that earlier ones of their group have beaten, having read only their keys. The
 * others go on in input order. It judges its work after each trial, and rests if that drops little.
 */
@SuppressWarnings("EnumOrdinal") // An EnumMap would box a count for every row.
final class GroupFilter implements InputCursor {
  private static final int TRIAL_ROWS = 1 << 14;
  private static final int FIRST_REST = 1 << 15;
  private static final int LONGEST_REST = 1 << 20;

  /** So many surplus rows are evidence enough, before a trial is over. */
  private static final int TELLING_SURPLUS = 256;

  private final InputCursor input;
  private final GroupThresholds thresholds;
  private final int fields;
  private final boolean selectsVectors;

  /** The trial's rows, in all and by their standing. */
  private int tried;

  private final int[] standings = new int[Standing.values().length];
  private long restingRows;
  private int nextRest = FIRST_REST;
  private boolean missesMuch;
  private int[] selected = new int[0];

  /** If it may not select from vectors, a batch that loses a row goes on as rows. */
  GroupFilter(InputCursor input, GroupLimit limit, boolean selectsVectors, TaskContext task) {
    this.input = input;
    this.selectsVectors = selectsVectors;
    fields = limit.layout().fields();
    thresholds = new GroupThresholds(limit, task);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> thresholds.clear());
  }

  /**
   * Whether it has passed on many rows that a sort would have dropped, as it does when each row
   * beats those before it, or when their prefixes tie.
   */
  boolean missesMuch() {
    return missesMuch;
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
      if (row % GroupThresholds.AHEAD == 0) {
        thresholds.expect(batch, row, Math.min(rows, row + GroupThresholds.AHEAD));
      }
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
    Standing standing = thresholds.add(row);
    standings[standing.ordinal()]++;
    tried++;
    missesMuch |= standing == Standing.SURPLUS && hasMissedMuch();
    if (tried == TRIAL_ROWS) {
      judge();
    }
    return standing != Standing.BEATEN;
  }

  private void judge() {
    boolean isFull = share(Standing.UNKNOWN) > 0;
    // Groups that are still filling will drop rows later.
    boolean isFutile =
        share(Standing.BEATEN) < 0.1 && (isFull || hasMissedMuch() || repeatsOnceFull() < 0.25);
    if (isFutile) {
      restingRows = nextRest;
      nextRest = Math.min(LONGEST_REST, 2 * nextRest);
    }
    // A table with room stays, since its groups may yet come round again.
    if ((isFutile && isFull) || share(Standing.UNKNOWN) > 0.5) {
      thresholds.clear();
    }
    Arrays.fill(standings, 0);
    tried = 0;
  }

  /** The share of rows that would find their group in a full table, if groups came at random. */
  private double repeatsOnceFull() {
    double meanGroups = thresholds.groups() - standings[Standing.FIRST.ordinal()] / 2.0;
    return (1 - share(Standing.FIRST)) * thresholds.mostGroups() / meanGroups;
  }

  private boolean hasMissedMuch() {
    return standings[Standing.SURPLUS.ordinal()] >= TELLING_SURPLUS
        && share(Standing.SURPLUS) > 0.6;
  }

  private double share(Standing standing) {
    return (double) standings[standing.ordinal()] / tried;
  }
}
