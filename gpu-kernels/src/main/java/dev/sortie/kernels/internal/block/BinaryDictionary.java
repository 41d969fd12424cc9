package dev.sortie.kernels.internal.block;

import dev.sortie.kernels.internal.Column;

/**
 * The distinct binaries that a column of 2-byte ids stands for. A null row's id is valid too.
 *
 * @param binaries a column of variable width with no nulls, whose first offset is 0
 */
public record BinaryDictionary(int entries, Column binaries) {
  public static final int ID_BYTES = 2;

  public int bytes() {
    return binaries.offset(entries);
  }
}
