package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.HeldRows;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;

/** {@code lag} and {@code lead}. */
abstract class Shift extends RowFunction {
  final HeldRows rows;
  final Operand argument;
  final RowCursor other;
  final FieldValue result;
  private final Operand byDefault;

  private Shift(FrameLessOffsetWindowFunction function, WindowInput input, FieldValue result) {
    rows = input.rows();
    argument = input.operand(function.input());
    byDefault = input.operand(WindowCall.defaultOf(function));
    other = rows.newCursor();
    this.result = result;
  }

  static Shift of(FrameLessOffsetWindowFunction function, WindowInput input, FieldValue result) {
    int offset = (Integer) function.offset().eval(null);
    if (!function.ignoreNulls() || offset == 0) {
      return new ByRows(function, offset, input, result);
    }
    return offset < 0
        ? new BackByValues(function, -offset, input, result)
        : new AheadByValues(function, offset, input, result);
  }

  @Override
  final void evaluate(RowCursor current, RowPlace place) {
    if (!find(current)) {
      byDefault.read(current, result);
    }
  }

  /** Sets the result, or returns false if there is no row to take it from. */
  abstract boolean find(RowCursor current);

  private static final class ByRows extends Shift {
    private final int offset;
    private long groupStart;

    ByRows(
        FrameLessOffsetWindowFunction function, int offset, WindowInput input, FieldValue result) {
      super(function, input, result);
      this.offset = offset;
    }

    @Override
    void startGroup(long firstRow) {
      groupStart = firstRow;
    }

    @Override
    boolean find(RowCursor current) {
      long row = current.number() + offset;
      boolean exists = row >= groupStart && rows.isInGroup(row);
      if (exists) {
        argument.read(other.at(row), result);
      }
      return exists;
    }

    @Override
    long oldestNeeded(long current) {
      return Math.max(groupStart, current + offset);
    }
  }

  /** Counts back over the rows whose argument is not null. */
  private static final class BackByValues extends Shift {
    private final int distance;

    /** The row after the one that gave the result. */
    private long next;

    /** How many values lie from that row to the current one. */
    private long waiting;

    private boolean isFound;

    BackByValues(
        FrameLessOffsetWindowFunction function,
        int distance,
        WindowInput input,
        FieldValue result) {
      super(function, input, result);
      this.distance = distance;
    }

    @Override
    void startGroup(long firstRow) {
      next = firstRow;
      waiting = 0;
      isFound = false;
    }

    @Override
    boolean find(RowCursor current) {
      if (waiting == distance) {
        while (argument.isNull(other.at(next))) {
          next++;
        }
        argument.read(other, result);
        next++;
        waiting--;
        isFound = true;
      }
      if (waiting == 0) {
        next = current.number();
      }
      waiting += argument.isNull(current) ? 0 : 1;
      return isFound;
    }

    @Override
    long oldestNeeded(long current) {
      return next;
    }
  }

  /** Counts ahead over the rows whose argument is not null. */
  private static final class AheadByValues extends Shift {
    private final int distance;

    /** The row after the last that was looked at. */
    private long searched;

    /** How many values lie between the current row and that one. */
    private long found;

    AheadByValues(
        FrameLessOffsetWindowFunction function,
        int distance,
        WindowInput input,
        FieldValue result) {
      super(function, input, result);
      this.distance = distance;
    }

    @Override
    void startGroup(long firstRow) {
      searched = firstRow;
      found = 0;
    }

    @Override
    boolean find(RowCursor current) {
      if (current.number() >= searched) {
        searched = current.number() + 1;
      } else if (!argument.isNull(current)) {
        found--;
      }
      while (found < distance && rows.isInGroup(searched)) {
        if (!argument.isNull(other.at(searched++)) && ++found == distance) {
          argument.read(other, result);
        }
      }
      return found == distance;
    }
  }
}
