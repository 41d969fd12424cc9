package org.apache.spark.sql.execution;

import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import scala.Function1;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Signatures for javac alone, for the same reason as those of {@code Exchange}. */
public class TakeOrderedAndProjectExec extends SparkPlan implements UnaryExecNode {
  public TakeOrderedAndProjectExec(
      int limit, Seq<SortOrder> order, Seq<NamedExpression> columns, SparkPlan child, int offset) {}

  public native int limit();

  public native int offset();

  public native Seq<NamedExpression> projectList();

  @Override
  public native SparkPlan withNewChildInternal(SparkPlan child);

  public native Seq<SortOrder> sortOrder();

  @Override
  public native SparkPlan child();

  @Override
  public native RDD<InternalRow> doExecute();

  @Override
  public native int productArity();

  @Override
  public native Object productElement(int index);

  @Override
  public native boolean canEqual(Object other);

  @Override
  public native Seq<Attribute> output();

  @Override
  public final native Seq<SparkPlan> children();

  @Override
  public final native SparkPlan mapChildren(Function1<SparkPlan, SparkPlan> rewrite);

  @Override
  public final native SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children);

  @Override
  public native String verboseStringWithOperatorId();
}
