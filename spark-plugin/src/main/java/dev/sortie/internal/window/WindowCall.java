package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.window.aggregates.Accumulator;
import dev.sortie.internal.window.buffer.Operand;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FrameLessOffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecialFrameBoundary;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.execution.window.WindowExec;

/**
 * One of a window's columns.
 *
 * @param function for an aggregate, the function inside Spark's wrapper
 * @param column all of the column's expression, which may convert the function's result
 */
public record WindowCall(
    Expression function, WindowExpression call, SpecifiedWindowFrame frame, Expression column) {
  /** Spark's frames count rows in ints, which larger offsets can overflow. */
  private static final int MAX_OFFSET = 1 << 30;

  /** Empty unless it is one call, or a function of that alone. */
  static Optional<WindowCall> of(NamedExpression named) {
    if (!(named instanceof Alias alias)) {
      return Optional.empty();
    }
    Expression inner = alias.child();
    while (!(inner instanceof WindowExpression)) {
      List<Expression> parts =
          Scala.list(inner.children()).stream().filter(part -> !(part instanceof Literal)).toList();
      if (parts.size() != 1 || !inner.deterministic()) {
        return Optional.empty();
      }
      inner = parts.get(0);
    }
    WindowExpression call = (WindowExpression) inner;
    Expression function =
        call.windowFunction() instanceof AggregateExpression aggregate
            ? aggregate.aggregateFunction()
            : call.windowFunction();
    return call.windowSpec().frameSpecification() instanceof SpecifiedWindowFrame frame
        ? Optional.of(new WindowCall(function, call, frame, alias.child()))
        : Optional.empty();
  }

  /** Empty unless the column is a ranking function's result as it is. */
  public static Optional<RankFormula> rankingOf(NamedExpression column) {
    return of(column)
        .filter(found -> !found.isConverted())
        .flatMap(found -> RankFormula.of(found.function));
  }

  /** Whether it has only ranking functions, and no {@code PARTITION BY}. */
  public static boolean ranksAllRows(WindowExec window) {
    return window.partitionSpec().isEmpty()
        && window.windowExpression().forall(column -> rankingOf(column).isPresent());
  }

  /** Says why a window is beyond Sortie, if it is. */
  public static Optional<String> refusal(WindowExec window) {
    if (!window.partitionSpec().forall(WindowCall::isKey)
        || !window.orderSpec().forall(key -> isKey(key.child()))) {
      return Optional.of("its keys are not columns");
    }
    return Scala.list(window.windowExpression()).stream()
        .map(
            column ->
                of(column)
                    .map(found -> found.refusalIn(window))
                    .orElse(Optional.of(column.name() + " is not one window function")))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static boolean isKey(Expression key) {
    return Operand.isSupported(key) || key instanceof KnownFloatingPointNormalized;
  }

  private Optional<String> refusalIn(WindowExec window) {
    String name = function.prettyName();
    if (call.windowFunction() instanceof AggregateExpression aggregate
        && (aggregate.isDistinct() || aggregate.filter().isDefined())) {
      return Optional.of(name + " has a DISTINCT or a FILTER");
    }
    if (RankFormula.of(function).isPresent()) {
      return Optional.empty();
    }
    Optional<List<Expression>> arguments =
        function instanceof FrameLessOffsetWindowFunction shift
            ? Optional.of(List.of(shift.input(), defaultOf(shift)))
            : Accumulator.argumentsOf(function);
    if (arguments.isEmpty()) {
      return Optional.of("Sortie has no " + name + " over a window");
    }
    if (!arguments.get().stream().allMatch(Operand::isSupported)) {
      return Optional.of("an argument of " + name + " is not a column");
    }
    return function instanceof FrameLessOffsetWindowFunction shift
        ? rowsRefusal(shift.offset())
        : frameRefusal(window);
  }

  private Optional<String> frameRefusal(WindowExec window) {
    if (!(frame.lower() instanceof UnboundedPreceding$)
        && Boolean.parseBoolean(
            window.conf().getConfString("spark.sql.window.segmentTree.enabled", "false").trim())) {
      return Optional.of("Spark's segment tree is on, which adds in another order");
    }
    if (!isOfRows() && !(frame.frameType() instanceof RangeFrame$)) {
      return Optional.of("Sortie has no " + frame.frameType().sql() + " frames");
    }
    return Stream.of(frame.lower(), frame.upper())
        .filter(bound -> !(bound instanceof SpecialFrameBoundary))
        .map(
            offset ->
                isOfRows()
                    ? rowsRefusal(offset)
                    : Feature.RANGE_OFFSETS
                        .refusal()
                        .or(() -> RangeOffset.refusal(Scala.list(window.orderSpec()), offset)))
        .flatMap(Optional::stream)
        .findFirst();
  }

  private static Optional<String> rowsRefusal(Expression offset) {
    return offset instanceof Literal literal
            && literal.value() instanceof Integer rows
            && Math.abs((long) rows) <= MAX_OFFSET
        ? Optional.empty()
        : Optional.of("an offset is not a number of rows up to " + MAX_OFFSET);
  }

  /** Java cannot name that method, since it is a keyword. */
  static Expression defaultOf(FrameLessOffsetWindowFunction shift) {
    return shift.children().last();
  }

  boolean isOfRows() {
    return frame.frameType() instanceof RowFrame$;
  }

  boolean isConverted() {
    return !(column instanceof WindowExpression);
  }

  boolean isOfWholeGroup() {
    return frame.lower() instanceof UnboundedPreceding$
        && frame.upper() instanceof UnboundedFollowing$;
  }

  boolean needsPeers() {
    return RankFormula.of(function)
        .map(RankFormula::countsPeersAlike)
        .orElse(!isOfRows() && !isOfWholeGroup());
  }
}
