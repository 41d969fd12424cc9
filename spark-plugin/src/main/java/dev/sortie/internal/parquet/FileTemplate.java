package dev.sortie.internal.parquet;

import dev.sortie.arrow.internal.parquet.FileLayout;
import dev.sortie.internal.executor.WriteScope;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** All that one task's files of one schema share, so that each costs little to start. */
public final class FileTemplate {
  final WriteScope scope;
  final FileLayout layout;
  final CompressionCodecName codec;

  private final StructType rowType;
  private final int rowFields;
  private @Nullable UnsafeProjection projection;

  /** It closes the layout's compressor when the task ends. */
  public FileTemplate(
      WriteScope scope, StructType rowType, FileLayout layout, CompressionCodecName codec) {
    this.scope = scope;
    this.layout = layout;
    this.codec = codec;
    this.rowType = rowType;
    rowFields = rowType.size();
    if (layout.compressor() != null) {
      scope.addCleanUp(layout.compressor()::close);
    }
  }

  /** The result is valid until the next call. */
  UnsafeRow toUnsafe(InternalRow row) {
    if (row instanceof UnsafeRow unsafe && unsafe.numFields() == rowFields) {
      return unsafe;
    }
    if (projection == null) {
      // A null where the schema allows none must fail the write, and not become a zero.
      projection = UnsafeProjection.create(rowType.asNullable());
    }
    return projection.apply(row);
  }
}
