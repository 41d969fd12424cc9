package dev.sortie.internal.rows;

import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** One partition of an {@link OperatorInput}. */
public interface InputCursor {
  /** Gives the sink the next row or batch, or returns false if there is none. */
  boolean feed(InputSink sink);

  default void feedAll(InputSink sink) {
    boolean more = true;
    while (more) {
      more = feed(sink);
    }
  }

  default void forEachRow(Consumer<InternalRow> action) {
    feedAll(
        new InputSink() {
          @Override
          public void addRow(InternalRow row) {
            action.accept(row);
          }

          @Override
          public void addBatch(ColumnarBatch batch) {
            batch.rowIterator().forEachRemaining(action);
          }
        });
  }
}
