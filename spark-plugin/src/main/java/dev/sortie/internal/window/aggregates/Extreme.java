package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.LongDeque;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.jspecify.annotations.Nullable;

/**
 * {@code min} and {@code max}. Of equal values the first wins, which shows for -0.0 and collations.
 */
final class Extreme extends Accumulator {
  private final Operand argument;
  private final int direction;
  private final boolean isInteger;
  private final @Nullable BaseOrdering ordering;
  private final FieldValue entering;
  private final FieldValue rival;

  /** The rows that no later one has beaten, so the best comes first. Null if no row leaves. */
  private final @Nullable LongDeque unbeaten;

  private final RowCursor front;
  private final RowCursor back;

  Extreme(
      Operand argument, boolean isMax, WindowInput input, boolean onlyGrows, FieldValue result) {
    super(result);
    this.argument = argument;
    direction = isMax ? 1 : -1;
    isInteger = result.isInteger();
    ordering =
        isInteger || result.isFloat()
            ? null
            : RowOrdering.createNaturalAscendingOrdering(Scala.seq(List.of(result.type())));
    entering = argument.newValue();
    rival = argument.newValue();
    unbeaten = onlyGrows ? null : new LongDeque(input.store());
    front = input.rows().newCursor();
    back = input.rows().newCursor();
  }

  @Override
  public void reset(long firstRow) {
    result.setNull();
    if (unbeaten != null) {
      unbeaten.clear();
    }
  }

  @Override
  public void add(RowCursor row) {
    argument.read(row, entering);
    if (entering.isNull()) {
      return;
    }
    if (unbeaten == null) {
      if (result.isNull() || beats(result)) {
        result.set(entering);
      }
      return;
    }
    while (!unbeaten.isEmpty()) {
      argument.read(back.at(unbeaten.last()), rival);
      if (!beats(rival)) {
        break;
      }
      unbeaten.removeLast();
    }
    unbeaten.addLast(row.number());
  }

  private boolean beats(FieldValue other) {
    int order;
    if (ordering != null) {
      order = Integer.signum(ordering.compare(entering.asRow(), other.asRow()));
    } else if (isInteger) {
      order = Long.compare(entering.integer(), other.integer());
    } else {
      // Adding zero turns -0.0 into 0.0.
      order = Double.compare(0d + entering.toDouble(), 0d + other.toDouble());
    }
    return order * direction > 0;
  }

  @Override
  public void remove(RowCursor row) {
    if (unbeaten != null && !unbeaten.isEmpty() && unbeaten.first() == row.number()) {
      unbeaten.removeFirst();
    }
  }

  @Override
  public void evaluate(long from, long to) {
    if (unbeaten == null) {
      return;
    }
    if (unbeaten.isEmpty()) {
      result.setNull();
    } else {
      argument.read(front.at(unbeaten.first()), result);
    }
  }
}
