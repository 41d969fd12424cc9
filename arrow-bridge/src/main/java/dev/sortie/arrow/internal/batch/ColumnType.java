package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;

/** How a column is stored and how it compares. Every logical type maps to one of these. */
public enum ColumnType {
  INT8(1, Kind.SIGNED),
  INT16(2, Kind.SIGNED),
  INT32(4, Kind.SIGNED),
  INT64(8, Kind.SIGNED),
  INT128(16, Kind.SIGNED),
  UINT8(1, Kind.UNSIGNED),
  UINT16(2, Kind.UNSIGNED),
  UINT32(4, Kind.UNSIGNED),
  UINT64(8, Kind.UNSIGNED),
  FLOAT32(4, Kind.FLOAT),
  FLOAT64(8, Kind.FLOAT),
  BYTES(Column.VARIABLE, Kind.BYTES);

  private final int width;
  private final Kind kind;

  ColumnType(int width, Kind kind) {
    this.width = width;
    this.kind = kind;
  }

  /** The bytes of each value, or 0 for {@link #BYTES}. */
  public int width() {
    return width;
  }

  public Kind kind() {
    return kind;
  }
}
