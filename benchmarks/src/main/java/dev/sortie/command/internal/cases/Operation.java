package dev.sortie.command.internal.cases;

/** What a drawn query does with its keys. */
enum Operation {
  ORDER_BY,
  SORT_BY,
  CLUSTER_BY,
  LIMIT,
  WINDOW,
  WINDOW_LIMIT,
  JOIN,
  /** A window with no {@code PARTITION BY}. */
  RANKING,
  /** An aggregate that picks one row of each group. */
  ONE_ROW;

  boolean shuffles() {
    return this != SORT_BY && this != LIMIT;
  }

  boolean hasGroups() {
    return this == WINDOW || this == WINDOW_LIMIT;
  }

  boolean hasLimit() {
    return this == LIMIT || this == WINDOW_LIMIT;
  }
}
