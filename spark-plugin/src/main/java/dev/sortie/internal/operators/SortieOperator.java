package dev.sortie.internal.operators;

import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.List;
import scala.collection.immutable.Map;
import scala.collection.immutable.Map$;
import scala.collection.immutable.Seq;

/** What Scala would generate for the sorts, limits and rankings, were they case classes. */
public abstract class SortieOperator extends SparkPlan implements ReplacementExec {
  private static final long serialVersionUID = 1L;

  private final Lazy<Map<String, SQLMetric>> metrics = new Lazy<>();

  abstract SortieOperator standInFor(SparkPlan stock);

  /** Those of the stock node's metrics that this one fills too. */
  Map<String, SQLMetric> stockMetrics() {
    return Map$.MODULE$.empty();
  }

  /**
   * Spark's top-k, and its sort outside generated code, read their input even if no row is asked
   * for.
   */
  static RDD<InternalRow> eagerly(RDD<InternalRow> sorted) {
    return Scala.mapPartitions(
        sorted,
        InternalRow.class,
        (index, rows) -> {
          var unused = rows.hasNext();
          return rows;
        });
  }

  OperatorSetup setup() {
    return OperatorSetup.of(conf(), metrics());
  }

  @Override
  public Map<String, SQLMetric> metrics() {
    return metrics.get(() -> OperatorSetup.withMetrics(sparkContext(), stockMetrics()));
  }

  @Override
  public Seq<Attribute> output() {
    return stock().output();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return stock().outputOrdering();
  }

  @Override
  public Partitioning outputPartitioning() {
    return stock().outputPartitioning();
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return stock().requiredChildDistribution();
  }

  @Override
  public Seq<SparkPlan> children() {
    return stock().children();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return standInFor(((UnaryExecNode) stock()).withNewChildInternal(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return withNewChildInternal(children.head());
  }

  @Override
  public SparkPlan makeCopy(Object[] arguments) {
    return Rewrites.inPlaceOf(this, standInFor(stock().makeCopy(arguments)));
  }

  @Override
  public SparkPlan clone() {
    return Rewrites.inPlaceOf(this, standInFor(stock().clone()));
  }

  @Override
  public List<Tuple2<String, JValue>> jsonFields() {
    return stock().jsonFields();
  }

  @Override
  public String verboseStringWithOperatorId() {
    return ReplacementExec.super.verboseStringWithOperatorId();
  }

  /** Scala 2.12 generates this for {@code UnaryExecNode}, and hides it from javac. */
  public String org$apache$spark$sql$execution$UnaryExecNode$$super$formattedNodeName() {
    return super.formattedNodeName();
  }

  @Override
  public boolean equals(Object other) {
    return standsInForTheSameAs(other);
  }

  @Override
  public int hashCode() {
    return stock().hashCode();
  }
}
