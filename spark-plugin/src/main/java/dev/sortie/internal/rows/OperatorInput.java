package dev.sortie.internal.rows;

import dev.sortie.internal.compat.BatchRelease;
import dev.sortie.internal.interop.Scala;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.Iterator;

/** What a child gives an operator: rows, or columnar batches. */
public final class OperatorInput {
  /** One for each partition. */
  private final RDD<InputCursor> cursors;

  /** Turns one partition into another. */
  public interface PartitionReader<T> extends Serializable {
    Iterator<T> read(int partition, InputCursor input);
  }

  /** Reads one partition, and gives what is to be read in its place. */
  public interface CursorStage extends Serializable {
    InputCursor open(int partition, InputCursor input);
  }

  /** Gives some of a batch's vectors. */
  public interface BatchLens extends Serializable {
    ColumnarBatch view(ColumnarBatch batch);
  }

  private interface Delivery<T> {
    void deliver(T item, InputSink sink);
  }

  /** Opens one partition. */
  public interface Opener<T> extends Serializable {
    InputCursor open(Iterator<T> items);
  }

  public <T> OperatorInput(RDD<T> items, Opener<T> opener) {
    cursors =
        Scala.mapPartitions(
            items, InputCursor.class, (index, some) -> Scala.iterator(List.of(opener.open(some))));
  }

  public static InputCursor cursor(Iterator<InternalRow> rows) {
    return cursor(rows, (row, sink) -> sink.addRow(row));
  }

  private static <T> InputCursor cursor(Iterator<T> items, Delivery<T> delivery) {
    return sink -> {
      boolean more = items.hasNext();
      if (more) {
        delivery.deliver(items.next(), sink);
      }
      return more;
    };
  }

  public static OperatorInput ofRows(RDD<InternalRow> rows) {
    return new OperatorInput(rows, OperatorInput::cursor);
  }

  /** If asked, it {@linkplain BatchRelease releases} each batch once it is read. */
  public static OperatorInput ofBatches(RDD<ColumnarBatch> batches, boolean release) {
    return ofBatches(batches, release, batch -> batch);
  }

  /** The same, where the operator sees only a view of each. */
  public static OperatorInput ofBatches(
      RDD<ColumnarBatch> batches, boolean release, BatchLens lens) {
    return new OperatorInput(
        batches,
        some ->
            cursor(
                some,
                (batch, sink) -> {
                  sink.addBatch(lens.view(batch));
                  if (release) {
                    BatchRelease.asSparkWould(batch);
                  }
                }));
  }

  public OperatorInput through(CursorStage stage) {
    return new OperatorInput(
        this.<InputCursor>mapPartitions(
            InputCursor.class, (index, input) -> Scala.iterator(List.of(stage.open(index, input)))),
        Iterator::next);
  }

  public int partitions() {
    return cursors.getNumPartitions();
  }

  public <T> RDD<T> mapPartitions(Class<?> resultType, PartitionReader<T> reader) {
    return Scala.mapPartitions(cursors, resultType, (index, one) -> reader.read(index, one.next()));
  }
}
