package dev.sortie.internal.window;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.boundaries.RowPlace;
import dev.sortie.internal.executor.TaskScope;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.HeldRows;
import dev.sortie.internal.window.buffer.ResultSlots;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * One task's rows with their results. A row is evaluated only when it is asked for, so that an
 * error comes at the row where Spark's would.
 */
final class WindowRows extends AbstractIterator<InternalRow> {
  private final WindowSpec spec;

  /** The rows may be read on a thread that knows no task. */
  private final TaskContext task = TaskContext.get();

  private final ResultSlots slots;
  private final HeldRows rows;
  private final RowCursor current;
  private final RowPlace place = new RowPlace();
  private final RowFunction[] functions;
  private final ResultConversion[] conversions;
  private @Nullable TaskScope scope;
  private long next;
  private boolean hasEnded;

  WindowRows(WindowSpec spec, Iterator<InternalRow> sorted, @Nullable RowsAround around) {
    this.spec = spec;
    List<WindowCall> calls = spec.calls();
    List<FieldValue> columns =
        calls.stream().map(call -> new FieldValue(call.column().dataType())).toList();
    slots = new ResultSlots(spec.input().stream().map(Attribute::dataType).toList(), columns);
    boolean needsPeers = calls.stream().anyMatch(WindowCall::needsPeers);
    rows = new HeldRows(spec.mark(sorted, needsPeers), slots, this::store);
    current = rows.newCursor();

    List<FieldValue> results = new ArrayList<>(columns);
    List<ResultConversion> converted = new ArrayList<>();
    for (int i = 0; i < calls.size(); i++) {
      if (calls.get(i).isConverted()) {
        ResultConversion conversion = new ResultConversion(calls.get(i), columns.get(i));
        converted.add(conversion);
        results.set(i, conversion.source);
      }
    }
    conversions = converted.toArray(ResultConversion[]::new);
    int fields = spec.input().size() + calls.size();
    functions =
        functionsOf(
            calls, results, new WindowInput(spec.input(), fields, rows, this::store), around);
  }

  private RowFunction[] functionsOf(
      List<WindowCall> calls,
      List<FieldValue> results,
      WindowInput input,
      @Nullable RowsAround around) {
    List<RowFunction> all = new ArrayList<>();
    Map<SpecifiedWindowFrame, List<Integer>> byFrame = new LinkedHashMap<>();
    for (int i = 0; i < calls.size(); i++) {
      Expression function = calls.get(i).function();
      if (RankFormula.of(function).isPresent()) {
        all.add(new RankFunction(function, rows, around, results.get(i)));
      } else if (function instanceof FrameLessOffsetWindowFunction shift) {
        all.add(Shift.of(shift, input, results.get(i)));
      } else {
        byFrame.computeIfAbsent(calls.get(i).frame(), frame -> new ArrayList<>()).add(i);
      }
    }
    for (List<Integer> sharing : byFrame.values()) {
      List<WindowCall> some = sharing.stream().map(calls::get).toList();
      // Spark evaluates a frame of the whole group before any other, and so meets its errors first.
      all.add(
          some.get(0).isOfWholeGroup() ? 0 : all.size(),
          new MovingFrame(some, sharing.stream().map(results::get).toList(), spec.order(), input));
    }
    return all.toArray(RowFunction[]::new);
  }

  private BlockStore store() {
    if (scope == null) {
      scope = new TaskScope(task, spec.setup());
    }
    return scope.context().store();
  }

  @Override
  public boolean hasNext() {
    if (!hasEnded && !rows.exists(next)) {
      hasEnded = true;
      if (scope != null) {
        scope.close();
      }
    }
    return !hasEnded;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException("The window has no more rows");
    }
    long row = next++;
    byte mark = current.at(row).mark();
    place.advance(mark);
    if (MarkedBatches.startsGroup(mark)) {
      startGroup(row);
    }
    if (current.beginsPage()) {
      releaseUnneeded(row);
    }
    for (RowFunction function : functions) {
      function.evaluate(current, place);
    }
    for (ResultConversion conversion : conversions) {
      conversion.apply();
    }
    return slots.fill(current);
  }

  private void startGroup(long firstRow) {
    rows.startGroup(firstRow);
    for (RowFunction function : functions) {
      function.startGroup(firstRow);
    }
    if (spec.readsWholeGroups()) {
      var unused = rows.groupEnd();
    }
  }

  private void releaseUnneeded(long row) {
    task.killTaskIfInterrupted();
    long oldest = row;
    for (RowFunction function : functions) {
      oldest = Math.min(oldest, function.oldestNeeded(row));
    }
    rows.releaseBefore(oldest);
  }
}
