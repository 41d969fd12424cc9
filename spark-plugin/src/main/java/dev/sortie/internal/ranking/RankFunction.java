package dev.sortie.internal.ranking;

import dev.sortie.internal.groups.RankFormula;
import java.io.Serializable;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.execution.window.WindowExec;

/**
 * A window function whose value follows from a row's place in the order.
 *
 * @param buckets of {@code ntile}
 */
public record RankFunction(RankFormula formula, int buckets) implements Serializable {
  /** Empty if a window's column is of any other function. */
  public static Optional<RankFunction> of(NamedExpression column) {
    if (!(column instanceof Alias alias && alias.child() instanceof WindowExpression window)) {
      return Optional.empty();
    }
    Expression function = window.windowFunction();
    if (function instanceof NTile tiles) {
      return tiles.buckets() instanceof Literal literal && literal.value() instanceof Integer count
          ? Optional.of(new RankFunction(RankFormula.NTILE, count))
          : Optional.empty();
    }
    return RankFormula.of(function).map(formula -> new RankFunction(formula, 0));
  }

  /** Whether it has only ranking functions, and no {@code PARTITION BY}. */
  public static boolean ranksAllRows(WindowExec window) {
    return window.partitionSpec().isEmpty()
        && window.windowExpression().forall(column -> of(column).isPresent());
  }

  void write(RowPlace row, InternalRow values, int field) {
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
