package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.window.buffer.RowCursor;

/** Sets some of a window's results for each row in turn. */
abstract class RowFunction {
  /** It must read no row. */
  abstract void startGroup(long firstRow);

  abstract void evaluate(RowCursor current, RowPlace place);

  /** The first row that it may yet read, besides the current one and those after it. */
  long oldestNeeded(long current) {
    return current;
  }
}
