package dev.sortie.internal.rows;

import dev.sortie.arrow.internal.batch.RowBatch;
import dev.sortie.arrow.internal.batch.RowSource;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;

/**
 * Spark's rows from a stream of batches. They are on the heap, so they outlive the source, and each
 * is valid until the next is taken.
 */
public final class RowSourceIterator extends AbstractIterator<InternalRow> {
  private final RowBatch batch = new RowBatch();
  private final UnsafeRow row;
  private final Supplier<RowSource> opener;
  private @Nullable RowSource source;
  private int index;

  /** Opens the source only when a row is asked for, which a join may never do. */
  public RowSourceIterator(int fields, Supplier<RowSource> opener) {
    this.opener = opener;
    row = new UnsafeRow(fields);
  }

  /** Points a row at one of a batch's. */
  public static void point(UnsafeRow row, RowBatch batch, int index) {
    row.pointTo(
        batch.data(), Platform.BYTE_ARRAY_OFFSET + (long) batch.start(index), batch.length(index));
  }

  private RowSource source() {
    if (source == null) {
      source = opener.get();
    }
    return source;
  }

  @Override
  public boolean hasNext() {
    return index < batch.rows() || source().hasNext();
  }

  /** Gives the next rows all at once, to a reader that never takes a single one. */
  public void nextBatch(RowBatch rows) {
    source().next(rows);
  }

  @Override
  public InternalRow next() {
    if (index == batch.rows()) {
      source().next(batch);
      index = 0;
    }
    point(row, batch, index++);
    return row;
  }
}
