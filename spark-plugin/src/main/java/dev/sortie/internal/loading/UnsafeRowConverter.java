package dev.sortie.internal.loading;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Gives an operator's input rows as {@link UnsafeRow}s, which most are already. */
public final class UnsafeRowConverter {
  private final RowLayout layout;
  private @Nullable UnsafeProjection projection;

  public UnsafeRowConverter(RowLayout layout) {
    this.layout = layout;
  }

  /** The result is valid until the next call. */
  public UnsafeRow of(InternalRow row) {
    if (row instanceof UnsafeRow unsafe) {
      return unsafe;
    }
    if (projection == null) {
      projection = UnsafeProjection.create(Scala.<Expression>seq(layout.payload));
    }
    return projection.apply(row);
  }
}
