package dev.sortie.internal.thresholds;

import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.util.TaskCompletionListener;

/**
 * A threshold for each group. It judges its work after each trial, and rests if that drops little.
 */
public final class GroupThresholds implements Threshold {
  /** Beyond this a table would hold too few groups to be of use. */
  public static final int MAX_RANK = 4096;

  private static final int TRIAL_ROWS = 1 << 14;
  private static final int FIRST_REST = 1 << 15;
  private static final int LONGEST_REST = 1 << 20;

  private final BestPrefixes best;
  private int triedRows;
  private int beatenRows;
  private long restingRows;
  private int nextRest = FIRST_REST;

  /**
   * For the calling task.
   *
   * @param grouping gives the same bytes for all the rows of a group
   * @param rankingKeys bound keys that cannot fail; with none, the earliest rows are wanted
   * @param countsTiesOnce whether ranks are dense
   */
  public GroupThresholds(
      UnsafeProjection grouping,
      List<SortOrder> rankingKeys,
      int lastRank,
      boolean countsTiesOnce) {
    TaskContext task = TaskContext.get();
    best =
        new BestPrefixes(grouping, rankingKeys, lastRank, countsTiesOnce, task.taskMemoryManager());
    task.addTaskCompletionListener((TaskCompletionListener) ended -> best.clear());
  }

  @Override
  public boolean admitsUnseen(int rows) {
    if (restingRows <= 0) {
      return false;
    }
    restingRows -= rows;
    return true;
  }

  @Override
  public boolean admits(InternalRow row) {
    if (admitsUnseen(1)) {
      return true;
    }
    boolean isBeaten = best.isBeaten(row);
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
      if (best.isFull()) {
        best.clear();
      }
    }
    triedRows = 0;
    beatenRows = 0;
  }

  @Override
  public void clear() {
    best.clear();
  }
}
