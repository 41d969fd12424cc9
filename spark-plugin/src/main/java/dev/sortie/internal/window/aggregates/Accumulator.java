package dev.sortie.internal.window.aggregates;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.window.buffer.FieldValue;
import dev.sortie.internal.window.buffer.Operand;
import dev.sortie.internal.window.buffer.RowCursor;
import dev.sortie.internal.window.buffer.WindowInput;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;

/** One function over a frame. Rows enter the frame in order, and leave it in order. */
public abstract class Accumulator {
  final FieldValue result;

  Accumulator(FieldValue result) {
    this.result = result;
  }

  /** The arguments of one of Spark's functions, or nothing if it has no accumulator. */
  public static Optional<List<Expression>> argumentsOf(Expression function) {
    if (function instanceof NthValue nth) {
      return Optional.of(List.of(nth.input()));
    }
    return Stream.of(
                Sum.class,
                Average.class,
                Count.class,
                Min.class,
                Max.class,
                First.class,
                Last.class)
            .anyMatch(known -> known.isInstance(function))
        ? Optional.of(Scala.list(function.children()))
        : Optional.empty();
  }

  /** Where the frame only grows, no row ever leaves, and the earlier ones are not held. */
  public static Accumulator of(
      Expression function, WindowInput input, boolean onlyGrows, FieldValue result) {
    List<Operand> arguments =
        argumentsOf(function).orElseThrow().stream().map(input::operand).toList();
    if (function instanceof Count) {
      return new ValueCount(arguments, result);
    }
    Operand value = arguments.get(0);
    if (function instanceof NthValue nth) {
      return new NthRow(value, (Integer) nth.offset().eval(null), nth.ignoreNulls(), input, result);
    }
    if (function instanceof First first) {
      return new NthRow(value, 1, first.ignoreNulls(), input, result);
    }
    if (function instanceof Last last) {
      return new LastRow(value, last.ignoreNulls(), input, result);
    }
    if (function instanceof Min || function instanceof Max) {
      return new Extreme(value, function instanceof Max, input, onlyGrows, result);
    }
    return result.isFloat()
        ? new FloatSum(value, function instanceof Average, input, onlyGrows, result)
        : new ExactSum((DeclarativeAggregate) function, value, input, onlyGrows, result);
  }

  /** Empties the frame, for a group that starts at this row. */
  public abstract void reset(long firstRow);

  public abstract void add(RowCursor row);

  public abstract void remove(RowCursor row);

  /** Sets the result, for a frame that is now these rows. */
  public abstract void evaluate(long from, long to);
}
