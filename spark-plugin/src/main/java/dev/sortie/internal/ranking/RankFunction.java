package dev.sortie.internal.ranking;

import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;

/**
 * A window function whose value follows from a row's place in the order.
 *
 * @param buckets of {@code ntile}
 */
public record RankFunction(Formula formula, int buckets) implements Serializable {
  /** Named as in SQL. */
  public enum Formula {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    NTILE,
    PERCENT_RANK,
    CUME_DIST
  }

  /** Empty if a window's column is of any other function. */
  public static Optional<RankFunction> of(NamedExpression column) {
    if (!(column instanceof Alias alias && alias.child() instanceof WindowExpression window)) {
      return Optional.empty();
    }
    Expression function = window.windowFunction();
    if (function instanceof NTile tiles) {
      return tiles.buckets() instanceof Literal literal && literal.value() instanceof Integer count
          ? Optional.of(new RankFunction(Formula.NTILE, count))
          : Optional.empty();
    }
    return formulaOf(function).map(formula -> new RankFunction(formula, 0));
  }

  private static Optional<Formula> formulaOf(Expression function) {
    if (function instanceof RowNumber) {
      return Optional.of(Formula.ROW_NUMBER);
    }
    if (function instanceof Rank) {
      return Optional.of(Formula.RANK);
    }
    if (function instanceof DenseRank) {
      return Optional.of(Formula.DENSE_RANK);
    }
    if (function instanceof PercentRank) {
      return Optional.of(Formula.PERCENT_RANK);
    }
    return function instanceof CumeDist ? Optional.of(Formula.CUME_DIST) : Optional.empty();
  }

  boolean countsPeersAlike() {
    return formula != Formula.ROW_NUMBER && formula != Formula.NTILE;
  }

  void write(Standing row, InternalRow values, int field) {
    switch (formula) {
      case ROW_NUMBER -> values.setInt(field, asInt(row.position));
      case RANK -> values.setInt(field, asInt(row.firstPeer));
      case DENSE_RANK -> values.setInt(field, asInt(row.peerGroup));
      case NTILE -> values.setInt(field, bucket(row.position - 1, row.allRows));
      case PERCENT_RANK ->
          values.setDouble(field, (double) (row.firstPeer - 1) / Math.max(1, row.allRows - 1));
      case CUME_DIST -> values.setDouble(field, (double) row.lastPeer / row.allRows);
    }
  }

  private int asInt(long rank) {
    if (rank > Integer.MAX_VALUE) {
      throw new ArithmeticException(formula + " gives an INT, which cannot hold " + rank);
    }
    return (int) rank;
  }

  /** The first buckets each take one of the rows that are left over. */
  private int bucket(long rowsBefore, long allRows) {
    long size = allRows / buckets;
    long larger = allRows % buckets;
    boolean isInLarger = rowsBefore < larger * (size + 1);
    return 1 + (int) (isInLarger ? rowsBefore / (size + 1) : (rowsBefore - larger) / size);
  }
}
