package dev.sortie.internal.plan;

import dev.sortie.internal.groups.GroupLimit;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.ranking.RankFunction;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;

/** A window whose ranks the group limit under it has counted already, so it buffers no group. */
final class SortieGroupRankExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private final WindowExec stock;

  /** A projection reads any kind of row, which saves making an {@code UnsafeRow} for it. */
  private final boolean feedsProjection;

  private SortieGroupRankExec(WindowExec stock, boolean feedsProjection) {
    this.stock = stock;
    this.feedsProjection = feedsProjection;
  }

  static Optional<SparkPlan> of(SparkPlan node, boolean feedsProjection) {
    return node instanceof WindowExec window
            && window.child() instanceof SortieGroupLimitExec limit
            && limit.ranksAs(window)
            && window.windowExpression().size() == 1
            && RankFunction.of(window.windowExpression().head())
                .filter(function -> function.formula() == limit.limit().ranking())
                .isPresent()
        ? Optional.of(new SortieGroupRankExec(window, feedsProjection))
        : Optional.empty();
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieGroupRankExec((WindowExec) other, feedsProjection);
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return Map$.MODULE$.empty();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> ranked = ((SortieGroupLimitExec) child()).kept(GroupLimit::withRanks);
    StructType columns = schema();
    return feedsProjection
        ? ranked
        : Scala.mapPartitions(
            ranked, InternalRow.class, (index, rows) -> rows.map(UnsafeProjection.create(columns)));
  }
}
