package dev.sortie.arrow;

import java.util.Objects;

/**
 * One key of an order.
 *
 * @param column the name of a column, which no other in the batch has
 * @param descending whether larger values come first
 * @param nullsFirst where nulls go, whatever the direction; a null inside a list or struct is
 *     smaller than any value
 */
public record SortKey(String column, boolean descending, boolean nullsFirst) {
  /** Refuses a null name. */
  public SortKey {
    Objects.requireNonNull(column, "column");
  }

  /** Smallest first, after the nulls. */
  public static SortKey ascending(String column) {
    return new SortKey(column, false, true);
  }

  /** Largest first, before the nulls. */
  public static SortKey descending(String column) {
    return new SortKey(column, true, false);
  }
}
