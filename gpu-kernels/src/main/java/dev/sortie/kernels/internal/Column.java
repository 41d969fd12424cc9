package dev.sortie.kernels.internal;

/**
 * The host addresses of one column in Arrow's layout.
 *
 * <p>Every buffer is followed by at least {@link #PADDING} bytes that may be read but not written.
 * The value of a null row is arbitrary, and a null variable-width row may have any length.
 *
 * @param width the bytes of each value (1, 2, 4, 8 or 16), or {@link #VARIABLE}
 * @param validity one bit a row, lowest bit first, set where the row has a value; aligned to 8
 *     bytes and owned in whole 64-bit words; 0 when no row is null
 * @param offsets for a variable-width column, rows + 1 ascending 32-bit offsets from {@code
 *     values}, of which the first need not be zero; otherwise 0
 * @param values the little-endian values, or the bytes that the offsets refer to
 */
public record Column(int width, long validity, long offsets, long values) {
  public static final int VARIABLE = 0;
  public static final int PADDING = 16;

  public boolean isVariable() {
    return width == VARIABLE;
  }

  public boolean isNull(int row) {
    return validity != 0 && ((Memory.getByte(validity + (row >>> 3)) >>> (row & 7)) & 1) == 0;
  }

  public int offset(int row) {
    return Memory.getInt(offsets + 4L * row);
  }

  /** The Arrow bytes of the first {@code rows} rows: validity, offsets and values. */
  public long bytes(int rows) {
    long validityBytes = validity == 0 ? 0 : (rows + 63L) / 64 * 8;
    return validityBytes
        + (isVariable() ? 4L * (rows + 1) + offset(rows) - offset(0) : (long) width * rows);
  }
}
