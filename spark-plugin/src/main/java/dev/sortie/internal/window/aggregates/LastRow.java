package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;

/** {@code last}. */
final class LastRow extends Accumulator {
  private static final long NONE = -1;

  private final Operand argument;
  private final boolean ignoresNulls;
  private final RowCursor cursor;
  private long last = NONE;

  /** The row that the result was read from, which may no longer be held. */
  private long read = NONE;

  LastRow(Operand argument, boolean ignoresNulls, WindowInput input, FieldValue result) {
    super(result);
    this.argument = argument;
    this.ignoresNulls = ignoresNulls;
    cursor = input.rows().newCursor();
  }

  @Override
  public void reset(long firstRow) {
    last = NONE;
  }

  @Override
  public void add(RowCursor row) {
    if (!ignoresNulls || !argument.isNull(row)) {
      last = row.number();
    }
  }

  @Override
  public void remove(RowCursor row) {}

  @Override
  public void evaluate(long from, long to) {
    if (last < from) {
      result.setNull();
    } else if (last != read) {
      argument.read(cursor.at(last), result);
      read = last;
    }
  }
}
