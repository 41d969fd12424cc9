package dev.sortie.internal.aggregates;

import dev.sortie.internal.compat.Collations;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullOrdering;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.SortDirection;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.UserDefinedType;

/**
 * Which of a group's rows an aggregate function takes its value from.
 *
 * @param value what it gives, of that row
 * @param order rows rank by its value, and by their place alone if it is empty
 * @param wantsGreatest whether the greatest value of the order ranks first
 * @param laterWinsTies whether it takes the last of rows that tie, or else the first
 */
record RowPick(
    Expression value, Optional<Expression> order, boolean wantsGreatest, boolean laterWinsTies) {
  /** Empty if it combines rows. */
  static Optional<RowPick> of(AggregateExpression call) {
    Expression function = call.aggregateFunction();
    if (function instanceof First || function instanceof Last) {
      return Optional.of(
          new RowPick(
              function.children().head(), Optional.empty(), false, function instanceof Last));
    }
    if (function instanceof MaxMinBy by) {
      return Optional.of(
          new RowPick(by.valueExpr(), Optional.of(by.orderingExpr()), by instanceof MaxBy, true));
    }
    if (function instanceof Min || function instanceof Max) {
      Expression value = function.children().head();
      return Optional.of(new RowPick(value, Optional.of(value), function instanceof Max, false));
    }
    return Optional.empty();
  }

  /** Whether it is {@code min} or {@code max}, whose value is its order. */
  boolean isExtremum() {
    return order.isPresent() && !laterWinsTies;
  }

  /** The same choice, in other terms. */
  RowPick of(Expression otherValue, UnaryOperator<Expression> otherOrder) {
    return new RowPick(otherValue, order.map(otherOrder), wantsGreatest, laterWinsTies);
  }

  /** The fields of its buffer in Spark, once it has this value. */
  List<Expression> buffer(Expression result) {
    return isExtremum()
        ? List.of(result)
        : List.of(result, order.orElse(new Literal(true, DataTypes.BooleanType)));
  }

  /** Whether its value is the same in the row that the other takes. */
  boolean agreesWith(RowPick other) {
    if (order.isEmpty() || other.order.isEmpty()) {
      return order.equals(other.order) && laterWinsTies == other.laterWinsTies;
    }
    return wantsGreatest == other.wantsGreatest
        && order.get().semanticEquals(other.order.get())
        && (laterWinsTies == other.laterWinsTies
            || (isExtremum() && tiesAreIdentical(value.dataType())));
  }

  private static boolean tiesAreIdentical(DataType type) {
    return !Collations.areIn(type)
        && !type.existsRecursively(
            part ->
                part instanceof FloatType
                    || part instanceof DoubleType
                    || part instanceof UserDefinedType);
  }

  /**
   * Keys under which the wanted row comes first. A struct that is built here is never null, and
   * inside it a null is the smallest value. Any other null is passed over.
   */
  List<SortOrder> keys() {
    SortDirection direction = wantsGreatest ? Descending$.MODULE$ : Ascending$.MODULE$;
    NullOrdering nulls =
        order.orElse(null) instanceof CreateNamedStruct && !wantsGreatest
            ? NullsFirst$.MODULE$
            : NullsLast$.MODULE$;
    return order.stream()
        .flatMap(whole -> Structs.fields(whole).stream())
        .map(field -> new SortOrder(field, direction, nulls, Scala.seq(List.of())))
        .toList();
  }
}
