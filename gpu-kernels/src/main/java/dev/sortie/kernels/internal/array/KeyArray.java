package dev.sortie.kernels.internal.array;

import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.order.KeyColumn.Kind;

/**
 * Numbers in a back end's memory, and the direction to order them in.
 *
 * @param width the bytes of each: 1, 2, 4 or 8
 */
public record KeyArray(long address, Kind kind, int width, boolean descending) {

  /**
   * Maps a key to an unsigned number of its width that sorts as the key should. A signed integer
   * has its sign bit flipped, as a float has unless it is below zero, when all its bits are. Every
   * NaN becomes all ones, and -0.0 becomes what 0.0 does. Descending, the result is inverted.
   *
   * @param bits the key in the low bytes, and anything above them
   */
  public long ordered(long bits) {
    long sign = 1L << (8 * width - 1);
    long ordered = kind == Kind.UNSIGNED ? bits : bits ^ sign;
    if (kind == Kind.FLOAT) {
      long magnitude = bits & (sign - 1);
      long infinity = width == 4 ? 0x7f80_0000L : 0x7ff0_0000_0000_0000L;
      long negative = bits << (64 - 8 * width) >> 63;
      ordered = magnitude > infinity ? -1 : magnitude == 0 ? sign : bits ^ (sign | negative);
    }
    return (descending ? ~ordered : ordered) & (2 * sign - 1);
  }

  /** As a key of a table, in a column that has no nulls. */
  public KeyColumn asColumn(int column) {
    return new KeyColumn(column, kind, descending, true);
  }

  /** The same kind of keys, elsewhere. */
  public KeyArray at(long newAddress) {
    return new KeyArray(newAddress, kind, width, descending);
  }
}
