package dev.sortie.internal.parquet;

import dev.sortie.arrow.internal.parquet.FileEncoder;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.unsafe.Platform;

/**
 * Writes one file. Spark closes it to commit and to abort alike, so once a write has failed,
 * closing adds no footer. Failures pass as they are, checked or not, since Spark tells some by
 * their class.
 */
public final class RowFileWriter extends OutputWriter {
  private final FileTemplate template;
  private final String path;
  private final ChunkWriter chunks;
  private final CopiedRows copies;
  private final FileEncoder encoder;
  private final Runnable cleanUp;
  private boolean failed;
  private boolean closed;

  /** Is shown each row's copy in native memory before it is encoded, and may change it. */
  public interface CopiedRows {
    void accept(long address, int bytes);
  }

  /** The file is made when it has a row group, or is closed. */
  public RowFileWriter(
      FileTemplate template, String path, ChunkWriter.Destination destination, CopiedRows copies) {
    this.template = template;
    this.path = path;
    this.copies = copies;
    chunks = new ChunkWriter(template, destination);
    encoder = new FileEncoder(template.layout, template.scope.context(), chunks::write);
    cleanUp = this::release;
    template.scope.addCleanUp(cleanUp);
  }

  @Override
  public String path() {
    return path;
  }

  @Override
  public void write(InternalRow row) {
    begin();
    UnsafeRow unsafe = template.toUnsafe(row);
    int bytes = unsafe.getSizeInBytes();
    long copy = encoder.append(bytes);
    Platform.copyMemory(unsafe.getBaseObject(), unsafe.getBaseOffset(), null, copy, bytes);
    copies.accept(copy, bytes);
    failed = false;
  }

  /** What the rows that are not in the file yet will add to it, as parquet-java would reckon. */
  public long bufferedBytes() {
    begin();
    long bytes = encoder.bufferedBytes();
    failed = false;
    return bytes;
  }

  /** The file counts as failed until the caller has got through. */
  private void begin() {
    if (failed || closed) {
      throw new IllegalStateException(path + " takes no more rows");
    }
    failed = true;
  }

  /** Whether it is closed, and has its footer. */
  public boolean isComplete() {
    return closed && !failed;
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    try {
      if (failed) {
        chunks.abandon();
      } else {
        finish();
      }
    } catch (Exception e) {
      Platform.throwException(e);
    } finally {
      release();
    }
  }

  private void finish() {
    try {
      begin();
      encoder.finish();
      chunks.end();
      failed = false;
    } catch (Throwable failure) {
      try {
        chunks.abandon();
      } catch (Exception another) {
        // A stream may throw the same object again, which cannot suppress itself.
        if (another != failure) {
          failure.addSuppressed(another);
        }
      }
      throw failure;
    }
  }

  private void release() {
    closed = true;
    template.scope.removeCleanUp(cleanUp);
    encoder.close();
  }
}
