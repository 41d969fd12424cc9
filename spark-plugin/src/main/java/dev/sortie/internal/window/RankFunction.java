package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.HeldRows;
import dev.sortie.internal.window.buffer.RowCursor;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.jspecify.annotations.Nullable;

/** A function whose value follows from a row's place in its group. */
final class RankFunction extends RowFunction {
  private final RankFormula formula;

  /** Of {@code ntile}. */
  private final int buckets;

  private final HeldRows rows;
  private final @Nullable RowsAround around;
  private final FieldValue result;
  private final RowCursor peerScan;
  private long groupStart;
  private long peersEnd;

  RankFunction(Expression function, HeldRows rows, @Nullable RowsAround around, FieldValue result) {
    formula = RankFormula.of(function).orElseThrow();
    buckets = function instanceof NTile tiles ? (Integer) tiles.buckets().eval(null) : 0;
    this.rows = rows;
    this.around = around;
    this.result = result;
    peerScan = rows.newCursor();
  }

  @Override
  void startGroup(long firstRow) {
    groupStart = firstRow;
  }

  @Override
  void evaluate(RowCursor current, RowPlace place) {
    long before = around == null ? 0 : around.rowsBefore();
    switch (formula) {
      case ROW_NUMBER, RANK -> setRank(before + place.rank(formula));
      case DENSE_RANK ->
          setRank((around == null ? 0 : around.peerGroupsBefore()) + place.rank(formula));
      case NTILE -> setRank(bucket(before + place.position() - 1, allRows()));
      case PERCENT_RANK ->
          result.setDouble((double) (before + place.firstPeer() - 1) / Math.max(1, allRows() - 1));
      case CUME_DIST ->
          result.setDouble((double) (before + peersEnd(current) - groupStart) / allRows());
    }
  }

  private long allRows() {
    return around == null ? rows.groupEnd() - groupStart : around.allRows();
  }

  private long peersEnd(RowCursor current) {
    if (peersEnd <= current.number()) {
      peersEnd = current.number() + 1;
      while (rows.isInGroup(peersEnd) && !MarkedBatches.startsPeers(peerScan.at(peersEnd).mark())) {
        peersEnd++;
      }
    }
    return peersEnd;
  }

  private void setRank(long rank) {
    if (rank > Integer.MAX_VALUE) {
      throw new ArithmeticException(formula + " gives an INT, which cannot hold " + rank);
    }
    result.setInteger(rank);
  }

  /** The first buckets each take one of the rows that are left over. */
  private long bucket(long rowsBefore, long allRows) {
    long size = allRows / buckets;
    long larger = allRows % buckets;
    boolean isInLarger = rowsBefore < larger * (size + 1);
    return 1 + (isInLarger ? rowsBefore / (size + 1) : (rowsBefore - larger) / size);
  }
}
