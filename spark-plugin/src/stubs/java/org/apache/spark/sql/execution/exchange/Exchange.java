package org.apache.spark.sql.execution.exchange;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import scala.Function1;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Signatures for javac alone, which cannot compile a subclass of Spark's own {@code Exchange}: that
 * has final methods with raw types. This is never compiled to a class or shipped.
 */
public abstract class Exchange extends SparkPlan implements UnaryExecNode {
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
