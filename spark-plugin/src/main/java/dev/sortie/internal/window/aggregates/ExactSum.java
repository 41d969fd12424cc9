package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/**
 * {@code sum} and {@code avg} of integers, decimals and intervals. The sum is exact in 128 bits, so
 * a row that leaves is subtracted.
 *
 * <p>Spark adds from the frame's first row, and if any prefix overflows it wraps, fails or gives
 * null. None can while the values' magnitudes add up to under half of the type's range. A frame
 * that gets past that is left to {@link SparkFold}.
 */
final class ExactSum extends Accumulator {
  /** What half of the range weighs. Each value's weight is rounded up. */
  private static final long SAFE_WEIGHT = 1L << 31;

  /** Spark gives a decimal average up to four more decimals. */
  private static final int MOST_MORE_DECIMALS = 10_000;

  private final Operand argument;
  private final FieldValue value;
  private final boolean isAverage;
  private final boolean onlyGrows;
  private final double weightOfOne;

  /** Between the unscaled values of a decimal argument and of its average, or else 0. */
  private final long averageFactor;

  private final SparkFold fold;
  private final RowCursor cursor;

  private long high;
  private long low;
  private long count;
  private long weight;

  /** Whether the fold has taken over a frame that only grows, for the rest of its group. */
  private boolean isFolding;

  ExactSum(
      DeclarativeAggregate function,
      Operand argument,
      WindowInput input,
      boolean onlyGrows,
      FieldValue result) {
    super(result);
    this.argument = argument;
    this.onlyGrows = onlyGrows;
    value = argument.newValue();
    isAverage = function instanceof Average;
    fold = new SparkFold(function, input.columns());
    DataType sum = fold.sumType();
    double range =
        sum instanceof DecimalType decimal
            ? Math.pow(10, decimal.precision())
            : Math.scalb(1d, Byte.SIZE * sum.defaultSize() - 1);
    weightOfOne = 2 * SAFE_WEIGHT / range;
    averageFactor =
        sum instanceof DecimalType decimal && result.type() instanceof DecimalType average
            ? (long) Math.pow(10, average.scale() - decimal.scale())
            : 0;
    cursor = input.rows().newCursor();
  }

  @Override
  public void reset(long firstRow) {
    high = 0;
    low = 0;
    count = 0;
    weight = 0;
    isFolding = false;
  }

  @Override
  public void add(RowCursor row) {
    argument.read(row, value);
    if (value.isNull()) {
      return;
    }
    long addedHigh = value.highBits();
    long addedLow = value.integer();
    weight += weightOf(addedHigh, addedLow);
    if (onlyGrows && weight >= SAFE_WEIGHT) {
      if (!isFolding) {
        fold.resume(high, low, count);
        isFolding = true;
      }
      fold.add(row.row());
      weight = SAFE_WEIGHT;
      return;
    }
    low += addedLow;
    high += addedHigh + (Long.compareUnsigned(low, addedLow) < 0 ? 1 : 0);
    count++;
  }

  @Override
  public void remove(RowCursor row) {
    argument.read(row, value);
    if (value.isNull()) {
      return;
    }
    long removedHigh = value.highBits();
    long removedLow = value.integer();
    weight -= weightOf(removedHigh, removedLow);
    high -= removedHigh + (Long.compareUnsigned(low, removedLow) < 0 ? 1 : 0);
    low -= removedLow;
    count--;
  }

  private long weightOf(long highBits, long lowBits) {
    double magnitude =
        highBits == lowBits >> 63
            ? Math.abs((double) lowBits)
            : (Math.abs((double) highBits) + 1) * 0x1p64;
    return 1 + (long) Math.min(SAFE_WEIGHT, magnitude * weightOfOne);
  }

  @Override
  public void evaluate(long from, long to) {
    if (weight >= SAFE_WEIGHT) {
      if (!isFolding) {
        refold(from, to);
      }
      fold.evaluate(result);
    } else if (count == 0) {
      result.setNull();
    } else if (!isAverage) {
      result.setInteger(high, low);
    } else if (averageFactor > 0 && isSmall()) {
      long scaled = Math.abs(low) * averageFactor;
      result.setInteger(Long.signum(low) * ((scaled + count / 2) / count));
    } else {
      fold.resume(high, low, count);
      fold.evaluate(result);
    }
  }

  private boolean isSmall() {
    long limit = Long.MAX_VALUE / 2 / MOST_MORE_DECIMALS;
    return high == low >> 63 && -limit < low && low < limit;
  }

  private void refold(long from, long to) {
    fold.resume(0, 0, 0);
    for (long row = from; row < to; row++) {
      fold.add(cursor.at(row).row());
    }
  }
}
