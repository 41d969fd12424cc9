package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import java.util.List;

/** {@code count}. */
final class ValueCount extends Accumulator {
  private final Operand[] arguments;
  private long count;

  ValueCount(List<Operand> arguments, FieldValue result) {
    super(result);
    this.arguments = arguments.toArray(Operand[]::new);
  }

  @Override
  public void reset(long firstRow) {
    count = 0;
  }

  @Override
  public void add(RowCursor row) {
    count += counted(row);
  }

  @Override
  public void remove(RowCursor row) {
    count -= counted(row);
  }

  private int counted(RowCursor row) {
    for (Operand argument : arguments) {
      if (argument.isNull(row)) {
        return 0;
      }
    }
    return 1;
  }

  @Override
  public void evaluate(long from, long to) {
    result.setInteger(count);
  }
}
