package dev.sortie.internal.operators;

import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.ranking.GlobalRanking;
import dev.sortie.internal.window.WindowSpec;
import java.util.Optional;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.window.WindowExec;
import scala.collection.immutable.Seq;

/**
 * Ranks all rows, in a task for each range. It stands for Spark's window and the sort under it, and
 * claims their one partition, which a {@link SortieRankOutputExec} above it makes true.
 */
public final class SortieRankExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  /** Over a {@link RankingExchangeExec}. */
  private final WindowExec stock;

  public SortieRankExec(WindowExec stock) {
    this.stock = stock;
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieRankExec((WindowExec) other);
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return stock.orderSpec();
  }

  @Override
  public String remark() {
    return ", in parallel";
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SQLMetric unseen = SQLMetrics.createMetric(sparkContext(), "rows");
    GlobalRanking ranking =
        new GlobalRanking(
            RowLayout.ofSort(Scala.list(child().output()), Scala.list(stock.orderSpec())),
            WindowSpec.of(stock, false, setup()),
            OperatorSetup.of(conf(), Scala.updated(metrics(), "numOutputRows", unseen)));
    return ranking.of(((RankingExchangeExec) Inputs.unwrapped(child())).readRanges(rangeBytes()));
  }

  private Optional<long[]> rangeBytes() {
    return child() instanceof ShuffleQueryStageExec stage && stage.mapStats().isDefined()
        ? Optional.of(stage.mapStats().get()).map(MapOutputStatistics::bytesByPartitionId)
        : Optional.empty();
  }
}
