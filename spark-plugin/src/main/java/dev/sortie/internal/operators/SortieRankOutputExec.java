package dev.sortie.internal.operators;

import dev.sortie.internal.compat.RunningQuery;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.iceberg.SortieIcebergWrite;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.ranking.Concatenation;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.datasources.v2.V2TableWriteExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/**
 * Gives ranked rows as one partition, unless they are collected, broadcast, or written to many
 * files. A plan does not show which it will be: a cache, a checkpoint and an RDD run the same one.
 */
public final class SortieRankOutputExec extends SortieOperator {
  private static final long serialVersionUID = 1L;

  private final CoalesceExec stock;

  public SortieRankOutputExec(SparkPlan ranked) {
    stock = new CoalesceExec(1, ranked);
  }

  @Override
  public SparkPlan stock() {
    return stock;
  }

  @Override
  SortieOperator standInFor(SparkPlan other) {
    return new SortieRankOutputExec(((CoalesceExec) other).child());
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return Map$.MODULE$.empty();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child().outputOrdering();
  }

  @Override
  public String simpleString(int maxFields) {
    return nodeName();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return Setting.RANK_INTO_MANY_FILES.valueIn(conf()) && feedsAdaptiveWrite()
        ? child().execute()
        : new Concatenation(child().execute());
  }

  /** Adaptive execution hides a V2 write from the rules that plan its input. */
  private boolean feedsAdaptiveWrite() {
    QueryExecution running = RunningQuery.in(sparkContext()).orElse(null);
    // A source may run this while that query is planned, and asking for its plan would then hang.
    return running != null
        && running.tracker().phases().contains(QueryPlanningTracker.PLANNING())
        && running.executedPlan() instanceof V2TableWriteExec write
        && rowsOf(write) instanceof AdaptiveSparkPlanExec adaptive
        && Inputs.unwrapped(adaptive.executedPlan()) == this;
  }

  private static SparkPlan rowsOf(V2TableWriteExec write) {
    SparkPlan rows = write.query();
    return rows instanceof SortieIcebergWrite ? rows.children().head() : rows;
  }

  @Override
  public InternalRow[] executeCollect() {
    return child().executeCollect();
  }

  @Override
  public Tuple2<Object, Iterator<InternalRow>> executeCollectIterator() {
    return child().executeCollectIterator();
  }
}
