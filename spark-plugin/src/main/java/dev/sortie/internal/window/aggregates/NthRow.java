package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;

/** {@code nth_value} and {@code first}. It looks at each row once, however long the frame is. */
final class NthRow extends Accumulator {
  private final Operand argument;
  private final int n;
  private final boolean ignoresNulls;
  private final RowCursor search;

  /** The row after the last that was looked at. */
  private long searched;

  /** How many of the frame's rows before that one count. */
  private long found;

  NthRow(Operand argument, int n, boolean ignoresNulls, WindowInput input, FieldValue result) {
    super(result);
    this.argument = argument;
    this.n = n;
    this.ignoresNulls = ignoresNulls;
    search = input.rows().newCursor();
  }

  @Override
  public void reset(long firstRow) {
    searched = firstRow;
    found = 0;
  }

  @Override
  public void add(RowCursor row) {}

  @Override
  public void remove(RowCursor row) {
    if (row.number() < searched && counts(row)) {
      found--;
    }
  }

  private boolean counts(RowCursor row) {
    return !ignoresNulls || !argument.isNull(row);
  }

  @Override
  public void evaluate(long from, long to) {
    if (found == n) {
      return;
    }
    for (searched = Math.max(searched, from); searched < to; ) {
      if (counts(search.at(searched++)) && ++found == n) {
        argument.read(search, result);
        return;
      }
    }
    result.setNull();
  }
}
