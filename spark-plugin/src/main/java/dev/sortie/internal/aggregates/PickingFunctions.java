package dev.sortie.internal.aggregates;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.KeyCost;
import dev.sortie.internal.keys.RowLayout;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.types.DataTypes;

/** Decides whether a sort aggregate's functions all pick the same row. */
public final class PickingFunctions {
  private PickingFunctions() {}

  /** Whether it has keys, and each function takes its value from some row. */
  public static boolean areAllOf(SortAggregateExec aggregate) {
    return aggregate.groupingExpressions().nonEmpty()
        && aggregate.aggregateExpressions().forall(call -> RowPick.of(call).isPresent());
  }

  /** Says why an aggregate of {@linkplain #areAllOf such functions} is no group limit. */
  public static Optional<String> refusal(SortAggregateExec aggregate) {
    List<AggregateExpression> calls = Scala.list(aggregate.aggregateExpressions());
    if (aggregate.isStreaming()) {
      return Optional.of("it keeps a stream's state");
    }
    if (isStepOfDistinct(aggregate)) {
      return Optional.of("a function has DISTINCT");
    }
    if (calls.stream().anyMatch(PickingFunctions::skipsRows) || hasFilter(aggregate)) {
      return Optional.of("a function has FILTER or IGNORE NULLS");
    }
    List<RowPick> picks = picks(aggregate);
    RowPick leader = leader(picks);
    if (picks.size() > 1 && !picks.stream().allMatch(pick -> pick.agreesWith(leader))) {
      return Optional.of("its functions may pick different rows");
    }
    if (aggregate.supportCodegen()) {
      return Optional.of("Spark generates code for it");
    }
    return readsBuffers(aggregate) || evaluatesFreely(aggregate)
        ? Optional.empty()
        : Optional.of("a function's argument may be costly or fail");
  }

  private static boolean isStepOfDistinct(SortAggregateExec aggregate) {
    return aggregate
            .aggregateExpressions()
            .exists(call -> call.isDistinct() || call.mode() instanceof PartialMerge$)
        || queryHas(aggregate, AggregateExpression::isDistinct);
  }

  private static boolean hasFilter(SortAggregateExec aggregate) {
    return queryHas(aggregate, call -> call.filter().isDefined());
  }

  /** A step of an aggregation need not show all that the query asked for. */
  private static boolean queryHas(SortAggregateExec step, Predicate<AggregateExpression> test) {
    return step.logicalLink()
        .exists(
            link ->
                (link instanceof LogicalQueryStage stage ? stage.logicalPlan() : link)
                    .expressions()
                    .exists(
                        value ->
                            value.exists(
                                part ->
                                    part instanceof AggregateExpression call && test.test(call))));
  }

  private static boolean skipsRows(AggregateExpression call) {
    Expression function = call.aggregateFunction();
    return call.filter().isDefined()
        || (function instanceof First first && first.ignoreNulls())
        || (function instanceof Last last && last.ignoreNulls());
  }

  /** Spark evaluates an argument for some rows and not others, which must make no difference. */
  private static boolean evaluatesFreely(SortAggregateExec aggregate) {
    List<Attribute> input = Scala.list(aggregate.child().output());
    return Scala.list(aggregate.aggregateExpressions()).stream()
        .flatMap(call -> Scala.list(((Expression) call.aggregateFunction()).children()).stream())
        .flatMap(argument -> Structs.fields(RowLayout.bind(argument, input)).stream())
        .allMatch(KeyCost::isCheap);
  }

  /** Whether it is the step after a shuffle. */
  static boolean readsBuffers(SortAggregateExec aggregate) {
    return aggregate.aggregateExpressions().exists(call -> call.mode() instanceof Final$);
  }

  static List<RowPick> picks(SortAggregateExec aggregate) {
    return Scala.list(aggregate.aggregateExpressions()).stream()
        .map(call -> RowPick.of(call).orElseThrow())
        .toList();
  }

  /** The one that chooses the row. With no function, it is the first row. */
  static RowPick leader(List<RowPick> picks) {
    return picks.stream()
        .min(Comparator.comparing(RowPick::isExtremum))
        .orElse(new RowPick(new Literal(null, DataTypes.NullType), Optional.empty(), false, false));
  }
}
