package dev.sortie.internal.iceberg;

import dev.sortie.internal.parquet.ChunkWriter;
import dev.sortie.internal.parquet.FileTemplate;
import dev.sortie.internal.parquet.RowFileWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.BooleanSupplier;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Writes one of Iceberg's data files. Iceberg closes it to commit and to abort alike. One whose
 * write has failed gets no footer and reports no rows, so that the abort goes on and deletes it.
 */
final class DataFileAppender {
  private final StockAppender stock;
  private final FileTemplate template;
  private final FloatCounts floats;
  private final String location;
  private final BooleanSupplier taskHasFailed;
  private final ChunkWriter.Destination destination;

  /** With no rows there is no file. */
  private @Nullable RowFileWriter rows;

  private boolean closed;

  DataFileAppender(
      StockAppender stock,
      FileTemplate template,
      FloatCounts floats,
      String location,
      BooleanSupplier taskHasFailed) {
    this.stock = stock;
    this.template = template;
    this.floats = floats;
    this.location = location;
    this.taskHasFailed = taskHasFailed;
    destination = stock.takeFile();
  }

  void add(InternalRow row) {
    if (rows == null) {
      if (closed) {
        throw new IllegalStateException(location + " takes no more rows");
      }
      rows = new RowFileWriter(template, location, destination, floats);
    }
    try {
      rows.write(row);
    } catch (Exception e) {
      throw unchecked(e);
    }
  }

  /** Iceberg rolls to the next file by this. */
  long length() {
    if (closed || rows == null) {
      return isComplete() ? stock.length() : 0;
    }
    try {
      // First, since it may write a row group.
      long buffered = rows.bufferedBytes();
      return stock.length() + buffered;
    } catch (Exception e) {
      throw unchecked(e);
    }
  }

  /** The writer lets checked failures pass, which Iceberg's interface does not declare. */
  private RuntimeException unchecked(Exception failure) {
    if (failure instanceof IOException io) {
      return new UncheckedIOException("Failed to write " + location, io);
    }
    return failure instanceof RuntimeException plain ? plain : new IllegalStateException(failure);
  }

  void close() {
    closed = true;
    if (rows == null) {
      return;
    }
    try {
      rows.close();
    } catch (Exception e) {
      if (!taskHasFailed.getAsBoolean()) {
        throw e;
      }
      // Now it would end the abort before that deletes the task's files.
      TaskContext.get()
          .addTaskCompletionListener(
              (TaskCompletionListener)
                  ended -> {
                    throw unchecked(e);
                  });
    }
  }

  private boolean isComplete() {
    return rows != null && rows.isComplete();
  }

  Object metrics() {
    if (!closed) {
      throw new IllegalStateException(location + " has no metrics until it is closed");
    }
    return isComplete() ? stock.metrics(floats.tallies()) : stock.metricsOfNoRows();
  }

  @Nullable Object splitOffsets() {
    return isComplete() ? stock.splitOffsets() : null;
  }
}
