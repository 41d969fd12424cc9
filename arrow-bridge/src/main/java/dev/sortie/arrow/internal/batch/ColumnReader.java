package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.BinaryDictionary;

/** Reads single values of one column of a {@link BatchView}. */
public final class ColumnReader {
  private final Column column;
  private final Column values;

  public ColumnReader(BatchView batch, int index) {
    column = batch.table().column(index);
    BinaryDictionary dictionary = batch.dictionaries().get(index);
    values = dictionary == null ? column : dictionary.binaries();
  }

  public boolean isNull(int row) {
    return column.isNull(row);
  }

  public long address(int row) {
    return values.values()
        + (values.isVariable() ? values.offset(entry(row)) : (long) values.width() * row);
  }

  public int length(int row) {
    return values.isVariable()
        ? values.offset(entry(row) + 1) - values.offset(entry(row))
        : values.width();
  }

  private int entry(int row) {
    return column.isVariable() ? row : Memory.getShort(column.values() + 2L * row);
  }
}
