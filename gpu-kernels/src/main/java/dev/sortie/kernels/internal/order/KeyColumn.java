package dev.sortie.kernels.internal.order;

import java.io.Serializable;

/**
 * One key of an ordering.
 *
 * @param column the key's index in its table
 * @param nullsFirst where nulls go, whatever the direction
 */
public record KeyColumn(int column, Kind kind, boolean descending, boolean nullsFirst)
    implements Serializable {

  /** How a column's bytes compare. */
  public enum Kind {
    /** Two's complement, of 1, 2, 4, 8 or 16 bytes. */
    SIGNED,
    /** Of 1, 2, 4 or 8 bytes. */
    UNSIGNED,
    /** IEEE 754, of 4 or 8 bytes. All NaNs tie and are largest, and the two zeros tie. */
    FLOAT,
    /** Variable width, as unsigned bytes. A prefix of a value is smaller than it. */
    BYTES
  }

  public static KeyColumn ascending(int column, Kind kind) {
    return new KeyColumn(column, kind, false, true);
  }

  /** The same key, in a table that has its values in another column. */
  public KeyColumn at(int otherColumn) {
    return new KeyColumn(otherColumn, kind, descending, nullsFirst);
  }
}
