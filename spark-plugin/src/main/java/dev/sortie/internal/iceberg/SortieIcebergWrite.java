package dev.sortie.internal.iceberg;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.executor.ShownMetrics;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.json4s.JValue;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Passes an Iceberg write its rows, and marks each task, so that its data files are Sortie's. */
public final class SortieIcebergWrite extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final SparkPlan child;
  private final transient Predicate<SparkPlan> sorts;
  private transient @Nullable Map<String, SQLMetric> metrics;

  private record Marker(BackendChoice backend, Map<String, SQLMetric> metrics)
      implements Scala.PartitionFunction<InternalRow, InternalRow> {
    /** Spark opens the partition before it asks Iceberg for a writer. */
    @Override
    public Iterator<InternalRow> apply(int partition, Iterator<InternalRow> rows) {
      ModelHook.install();
      MarkedTask.mark(backend, metrics);
      return rows;
    }
  }

  SortieIcebergWrite(SparkPlan child, Predicate<SparkPlan> sorts) {
    this.child = child;
    this.sorts = sorts;
  }

  /** Decides afresh, since adaptive execution may have taken a sort out of the stage. */
  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = child.execute();
    return sorts.test(child)
        ? Scala.mapPartitions(
            rows, InternalRow.class, new Marker(Setting.BACKEND.valueIn(conf()), metrics()))
        : rows;
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics = ShownMetrics.forWrite(sparkContext());
    }
    return metrics;
  }

  @Override
  public Seq<Attribute> output() {
    return child.output();
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return child.outputOrdering();
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new SortieIcebergWrite(children.head(), sorts);
  }

  @Override
  public SparkPlan makeCopy(Object[] arguments) {
    return new SortieIcebergWrite((SparkPlan) arguments[0], sorts);
  }

  @Override
  public SparkPlan clone() {
    return new SortieIcebergWrite(child.clone(), sorts);
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return Scala.<Tuple2<String, JValue>>seq(List.of()).toList();
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return List.of(child).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof SortieIcebergWrite;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof SortieIcebergWrite same && child.equals(same.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }
}
