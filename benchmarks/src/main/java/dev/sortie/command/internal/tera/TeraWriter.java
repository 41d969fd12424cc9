package dev.sortie.command.internal.tera;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;

/** Writes each row's key and value, with nothing between them. */
final class TeraWriter extends OutputWriter {
  private final ByteBuffer buffer = ByteBuffer.allocate(2048 * TeraRecords.BYTES);
  private final String path;
  private final OutputStream output;

  static final class Factory extends OutputWriterFactory {
    private static final long serialVersionUID = 1;

    @Override
    public String getFileExtension(TaskAttemptContext task) {
      return "";
    }

    @Override
    public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext task) {
      return new TeraWriter(path, task.getConfiguration());
    }
  }

  private TeraWriter(String path, Configuration hadoop) {
    this.path = path;
    Path file = new Path(path);
    try {
      output = TeraRecords.fileSystem(file, hadoop).create(file, false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void write(InternalRow row) {
    try {
      if (buffer.remaining() < TeraRecords.BYTES) {
        flush();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    buffer.put(row.getBinary(0)).put(row.getBinary(1));
  }

  @Override
  public void close() {
    try (output) {
      flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public String path() {
    return path;
  }

  private void flush() throws IOException {
    output.write(buffer.array(), 0, buffer.position());
    buffer.clear();
  }
}
