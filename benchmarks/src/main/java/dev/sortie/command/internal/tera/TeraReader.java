package dev.sortie.command.internal.tera;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.io.IOUtils;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;

/** Reads the records that start in one split, into a batch that it reuses. */
final class TeraReader implements Iterator<ColumnarBatch> {
  private static final int BATCH_ROWS = 2048;

  private final byte[] buffer = new byte[BATCH_ROWS * TeraRecords.BYTES];
  private final OnHeapColumnVector[] vectors;
  private final ColumnarBatch batch;
  private final FSDataInputStream input;
  private long remaining;

  TeraReader(PartitionedFile split, Configuration hadoop, StructType columns) {
    // Each vector holds whole records and points at its part of them, so no record is parsed.
    vectors = OnHeapColumnVector.allocateColumns(BATCH_ROWS, columns);
    for (int column = 0; column < vectors.length; column++) {
      boolean isKey = columns.fieldNames()[column].equals(TeraRecords.KEY);
      vectors[column].arrayData().reserve(buffer.length);
      for (int row = 0; row < BATCH_ROWS; row++) {
        vectors[column].putArray(
            row,
            row * TeraRecords.BYTES + (isKey ? 0 : TeraRecords.KEY_BYTES),
            isKey ? TeraRecords.KEY_BYTES : TeraRecords.VALUE_BYTES);
      }
    }
    batch = new ColumnarBatch(vectors);

    long first = recordsStartingBefore(split.start());
    remaining = recordsStartingBefore(split.start() + split.length()) - first;
    try {
      input = TeraRecords.fileSystem(split.toPath(), hadoop).open(split.toPath());
      TaskCompletionListener closer = task -> IOUtils.closeStream(input);
      TaskContext.get().addTaskCompletionListener(closer);
      input.seek(first * TeraRecords.BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static long recordsStartingBefore(long position) {
    return (position + TeraRecords.BYTES - 1) / TeraRecords.BYTES;
  }

  @Override
  public boolean hasNext() {
    return remaining > 0;
  }

  @Override
  public ColumnarBatch next() {
    int rows = (int) Math.min(BATCH_ROWS, remaining);
    remaining -= rows;
    try {
      input.readFully(buffer, 0, rows * TeraRecords.BYTES);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    for (OnHeapColumnVector vector : vectors) {
      vector.arrayData().putBytes(0, rows * TeraRecords.BYTES, buffer, 0);
    }
    batch.setNumRows(rows);
    return batch;
  }
}
