package dev.sortie.internal.bypass;

import static java.util.Objects.requireNonNull;

import dev.sortie.internal.compat.BatchRelease;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.vectors.SelectedVector;
import java.util.Iterator;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Lends a scan's batches to Spark's generated code, with each row's number as a last column. The
 * {@link BypassCursor} above that code finds the rows again by their numbers.
 */
final class NumberedBatches implements Iterator<ColumnarBatch> {
  /** Spark opens an RDD's partition just after its parent's, on the same thread. */
  private static final ThreadLocal<NumberedBatches> JUST_OPENED = new ThreadLocal<>();

  private final Iterator<ColumnarBatch> scan;

  /** A source may give more, as Iceberg did for its deletes. */
  private final int columns;

  private final OnHeapColumnVector numbers = new OnHeapColumnVector(1, DataTypes.LongType);
  private int[] allRows = new int[0];
  private Runnable beforeRelease = () -> {};
  private @Nullable ColumnarBatch current;
  private long firstNumber;

  private NumberedBatches(Iterator<ColumnarBatch> scan, int columns) {
    this.columns = columns;
    this.scan = scan;
  }

  static RDD<ColumnarBatch> of(RDD<ColumnarBatch> scan, int columns) {
    return Scala.mapPartitions(
        scan,
        ColumnarBatch.class,
        (index, batches) -> {
          NumberedBatches numbered = new NumberedBatches(Scala.javaIterator(batches), columns);
          JUST_OPENED.set(numbered);
          return Scala.scalaIterator(numbered);
        });
  }

  /** Takes the partition that this thread has just opened, and is told before each batch goes. */
  static NumberedBatches claim(Runnable beforeRelease) {
    NumberedBatches numbered = requireNonNull(JUST_OPENED.get());
    JUST_OPENED.remove();
    numbered.beforeRelease = beforeRelease;
    return numbered;
  }

  ColumnVector column(int index) {
    return requireNonNull(current).column(index);
  }

  int rows() {
    return requireNonNull(current).numRows();
  }

  /** Where a row is in the current batch. */
  int indexOf(long number) {
    if (current == null || number < firstNumber || number - firstNumber >= current.numRows()) {
      throw new IllegalStateException("Spark gave a row that is not in the current batch");
    }
    return (int) (number - firstNumber);
  }

  @Override
  public boolean hasNext() {
    release();
    return scan.hasNext();
  }

  private void release() {
    ColumnarBatch read = current;
    if (read != null) {
      beforeRelease.run();
      current = null;
      firstNumber += read.numRows();
      BatchRelease.asSparkWould(read);
    }
  }

  @Override
  public ColumnarBatch next() {
    release();
    ColumnarBatch batch = scan.next();
    current = batch;
    int rows = batch.numRows();
    if (allRows.length < rows) {
      allRows = IntStream.range(0, rows).toArray();
      numbers.reserve(rows);
    }
    for (int i = 0; i < rows; i++) {
      numbers.putLong(i, firstNumber + i);
    }
    // Views, since the generated code would free the vectors before their rows are copied.
    ColumnVector[] lent = new ColumnVector[columns + 1];
    for (int i = 0; i < lent.length; i++) {
      lent[i] = new SelectedVector(i < columns ? batch.column(i) : numbers, allRows, rows);
    }
    return new ColumnarBatch(lent, rows);
  }
}
