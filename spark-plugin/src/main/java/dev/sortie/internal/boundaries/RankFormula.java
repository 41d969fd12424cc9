package dev.sortie.internal.boundaries;

import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;

/** SQL's ranking functions. */
public enum RankFormula {
  ROW_NUMBER(RowNumber.class),
  RANK(Rank.class),
  DENSE_RANK(DenseRank.class),
  NTILE(NTile.class),
  PERCENT_RANK(PercentRank.class),
  CUME_DIST(CumeDist.class);

  private final Class<?> sparks;

  RankFormula(Class<?> sparks) {
    this.sparks = sparks;
  }

  public static Optional<RankFormula> of(Expression function) {
    return Stream.of(values()).filter(each -> each.sparks.isInstance(function)).findAny();
  }

  /** Whether a row's value is known without the rows after it. */
  public boolean isRunning() {
    return this == ROW_NUMBER || this == RANK || this == DENSE_RANK;
  }

  public boolean countsPeersAlike() {
    return this != ROW_NUMBER && this != NTILE;
  }
}
