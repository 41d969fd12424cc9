package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.LongDeque;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import org.jspecify.annotations.Nullable;

/**
 * {@code sum} and {@code avg} in doubles. Rounding makes the order of additions count, so they are
 * made as Spark makes them: one at a time, from the frame's first row.
 */
final class FloatSum extends Accumulator {
  private final Operand argument;
  private final boolean isAverage;
  private final FieldValue value;

  /** Null if no row leaves. */
  private final @Nullable SuffixSums moving;

  private double growing;
  private long count;

  FloatSum(
      Operand argument,
      boolean isAverage,
      WindowInput input,
      boolean onlyGrows,
      FieldValue result) {
    super(result);
    this.argument = argument;
    this.isAverage = isAverage;
    value = argument.newValue();
    moving = onlyGrows ? null : new SuffixSums(new LongDeque(input.store()));
  }

  @Override
  public void reset(long firstRow) {
    growing = 0;
    count = 0;
    if (moving != null) {
      moving.clear();
    }
  }

  @Override
  public void add(RowCursor row) {
    argument.read(row, value);
    if (value.isNull()) {
      return;
    }
    count++;
    if (moving == null) {
      growing += value.toDouble();
    } else {
      moving.addLast(value.toDouble());
    }
  }

  @Override
  public void remove(RowCursor row) {
    if (moving != null && !argument.isNull(row)) {
      count--;
      moving.removeFirst();
    }
  }

  @Override
  public void evaluate(long from, long to) {
    if (count == 0) {
      result.setNull();
    } else {
      double sum = moving == null ? growing : moving.sum();
      result.setDouble(isAverage ? sum / (double) count : sum);
    }
  }
}
