package dev.sortie.internal.bypass;

import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A columnar scan, with each row's number as a last column. Only {@link ColumnBypass} sees it. */
final class NumberedScan extends SparkPlan {
  private static final long serialVersionUID = 1L;

  private final SparkPlan scan;
  private final Attribute rowNumber;

  NumberedScan(SparkPlan scan, Attribute rowNumber) {
    this.scan = scan;
    this.rowNumber = rowNumber;
  }

  @Override
  public Seq<Attribute> output() {
    return Scala.seq(
        Stream.concat(Scala.list(scan.output()).stream(), Stream.of(rowNumber)).toList());
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return NumberedBatches.of(scan.executeColumnar(), scan.output().size());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    throw new IllegalStateException("A numbered scan gives only columns");
  }

  @Override
  public Seq<SparkPlan> children() {
    return Scala.seq(List.of(scan));
  }

  @Override
  public SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children) {
    return new NumberedScan(children.head(), rowNumber);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return List.of(scan, rowNumber).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof NumberedScan;
  }
}
