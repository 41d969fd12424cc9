package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.window.aggregates.Accumulator;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.HeldRows;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates that share a frame. Its edges only move forward, as Spark's do, even where a
 * {@code RANGE} offset wraps around. Its aggregates are evaluated only when it has changed.
 */
final class MovingFrame extends RowFunction {
  /** Further than any row, and safe to add a row's number to. */
  private static final long UNBOUNDED = Long.MAX_VALUE / 2;

  private final HeldRows rows;
  private final Accumulator[] aggregates;
  private final boolean onlyGrows;

  /** Whether peers have the same frame. */
  private final boolean isOfRange;

  // In rows. A RANGE frame has them only for the current row, and for no bound.
  private final long lowerOffset;
  private final long upperOffset;

  private final @Nullable RangeOffset lowerRange;
  private final @Nullable RangeOffset upperRange;
  private final RowCursor leaving;
  private final RowCursor entering;
  private long from;
  private long to;

  /** Takes calls that have the same frame, and where the result of each goes. */
  MovingFrame(
      List<WindowCall> calls, List<FieldValue> results, List<SortOrder> order, WindowInput input) {
    SpecifiedWindowFrame frame = calls.get(0).frame();
    rows = input.rows();
    onlyGrows = frame.lower() instanceof UnboundedPreceding$;
    isOfRange = !calls.get(0).isOfRows();
    lowerOffset = rowOffset(frame.lower());
    upperOffset = rowOffset(frame.upper());
    lowerRange = rangeOffset(frame.lower(), order, input);
    upperRange = rangeOffset(frame.upper(), order, input);
    aggregates =
        IntStream.range(0, calls.size())
            .mapToObj(
                i -> Accumulator.of(calls.get(i).function(), input, onlyGrows, results.get(i)))
            .toArray(Accumulator[]::new);
    leaving = rows.newCursor();
    entering = rows.newCursor();
  }

  private long rowOffset(Expression bound) {
    if (bound instanceof UnboundedPreceding$) {
      return -UNBOUNDED;
    }
    if (bound instanceof UnboundedFollowing$) {
      return UNBOUNDED;
    }
    return isOfRange || bound instanceof CurrentRow$ ? 0 : (Integer) bound.eval(null);
  }

  private @Nullable RangeOffset rangeOffset(
      Expression bound, List<SortOrder> order, WindowInput input) {
    return isOfRange && !(bound instanceof SpecialFrameBoundary)
        ? new RangeOffset(order.get(0), bound, input.columns())
        : null;
  }

  @Override
  void startGroup(long firstRow) {
    from = firstRow;
    to = firstRow;
    for (Accumulator aggregate : aggregates) {
      aggregate.reset(firstRow);
    }
  }

  @Override
  void evaluate(RowCursor current, RowPlace place) {
    if (isOfRange && !MarkedBatches.startsPeers(current.mark())) {
      return;
    }
    boolean hasChanged = place.position() == 1;
    while (!onlyGrows && from < to && isBeforeFrame(leaving.at(from), current)) {
      for (Accumulator aggregate : aggregates) {
        aggregate.remove(leaving);
      }
      from++;
      hasChanged = true;
    }
    for (; isReached(to, current); to++) {
      if (from == to && isBeforeFrame(entering, current)) {
        from++;
      } else {
        for (Accumulator aggregate : aggregates) {
          aggregate.add(entering);
        }
        hasChanged = true;
      }
    }
    if (hasChanged) {
      for (Accumulator aggregate : aggregates) {
        aggregate.evaluate(from, to);
      }
    }
  }

  private boolean isBeforeFrame(RowCursor row, RowCursor current) {
    return lowerRange != null
        ? lowerRange.compare(row, current) < 0
        : row.number() < current.number() + lowerOffset;
  }

  /** If the upper edge has reached the row, {@link #entering} is at it. */
  private boolean isReached(long row, RowCursor current) {
    boolean isWithinOffset = row <= current.number() + upperOffset;
    if ((!isOfRange && !isWithinOffset) || !rows.isInGroup(row)) {
      return false;
    }
    byte mark = entering.at(row).mark();
    return upperRange != null
        ? upperRange.compare(entering, current) <= 0
        : isWithinOffset || !MarkedBatches.startsPeers(mark);
  }

  @Override
  long oldestNeeded(long current) {
    return onlyGrows ? to : from;
  }
}
