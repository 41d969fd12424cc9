package dev.sortie.internal.window;

import dev.sortie.internal.compat.Probed;
import dev.sortie.internal.compat.Reflection.Invoker;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.KeyEvaluator;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.window.buffer.RowCursor;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.DateAdd;
import org.apache.spark.sql.catalyst.expressions.DateAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.DecimalAddNoOverflowCheck;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExtractANSIIntervalDays;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.TimestampAddYMInterval;
import org.apache.spark.sql.catalyst.expressions.UnaryMinus;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import scala.Option;

/**
 * One edge of a {@code RANGE} frame: the current row's key plus an offset. Spark's expressions make
 * the sum, so it wraps, fails and follows the session's time zone as Spark's does.
 */
final class RangeOffset {
  /** Spark 4.1 renamed it. */
  private static final Probed<Invoker> ADD_INTERVAL =
      Probed.by(
          find -> {
            String expressions = Add.class.getPackageName();
            Optional<Class<?>> renamed = find.typeIfPresent(expressions + ".TimestampAddInterval");
            return find.constructor(
                renamed.isPresent() ? renamed.get() : find.type(expressions + ".TimeAdd"),
                Expression.class,
                Expression.class,
                Option.class);
          });

  private final MutableProjection keyOf;
  private final MutableProjection edgeOf;
  private final BaseOrdering ordering;
  private InternalRow edge = InternalRow.empty();
  private long edgeRow = -1;

  RangeOffset(SortOrder order, Expression offset, List<Attribute> input) {
    keyOf = projection(order.child(), input);
    edgeOf = projection(edge(order, offset).orElseThrow(), input);
    ordering = RowLayout.orderingOf(List.of(KeyEvaluator.byField(0, order)));
  }

  private static MutableProjection projection(Expression value, List<Attribute> input) {
    return MutableProjection.create(Scala.seq(List.of(value)), Scala.seq(input));
  }

  static Optional<String> refusal(List<SortOrder> order, Expression offset) {
    return order.size() == 1 && edge(order.get(0), offset).isPresent()
        ? Optional.empty()
        : Optional.of("Sortie has no RANGE offsets of " + offset.dataType().catalogString());
  }

  private static Optional<Expression> edge(SortOrder order, Expression offset) {
    Expression key = order.child();
    Expression step = order.direction() instanceof Descending$ ? new UnaryMinus(offset) : offset;
    DataType keyType = key.dataType();
    DataType stepType = step.dataType();
    if (keyType instanceof DateType) {
      return laterDate(key, step);
    }
    if (keyType instanceof TimestampType || keyType instanceof TimestampNTZType) {
      return laterTime(key, step);
    }
    if (keyType instanceof DecimalType && stepType instanceof DecimalType) {
      return Optional.of(new DecimalAddNoOverflowCheck(key, step, keyType));
    }
    return keyType.equals(stepType) ? Optional.of(new Add(key, step)) : Optional.empty();
  }

  private static Optional<Expression> laterDate(Expression date, Expression step) {
    if (step.dataType() instanceof IntegerType) {
      return Optional.of(new DateAdd(date, step));
    }
    if (step.dataType() instanceof YearMonthIntervalType) {
      return Optional.of(new DateAddYMInterval(date, step));
    }
    return step.dataType().equals(DayTimeIntervalType.apply(DayTimeIntervalType.DAY()))
        ? Optional.of(new DateAdd(date, new ExtractANSIIntervalDays(step)))
        : Optional.empty();
  }

  private static Optional<Expression> laterTime(Expression time, Expression step) {
    Option<String> zone = Option.apply(SQLConf.get().sessionLocalTimeZone());
    DataType type = step.dataType();
    if (type instanceof YearMonthIntervalType) {
      return Optional.of(new TimestampAddYMInterval(time, step, zone));
    }
    return type instanceof DayTimeIntervalType || type instanceof CalendarIntervalType
        ? Optional.of((Expression) ADD_INTERVAL.get().with(time, step, zone))
        : Optional.empty();
  }

  /** The edge may fail, so like Spark's it is computed only when a row is compared with it. */
  int compare(RowCursor row, RowCursor current) {
    if (edgeRow != current.number()) {
      edge = edgeOf.apply(current.row());
      edgeRow = current.number();
    }
    return ordering.compare(keyOf.apply(row.row()), edge);
  }
}
