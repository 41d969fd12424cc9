package dev.sortie.internal.input;

import dev.sortie.internal.bypass.ColumnBypass;
import dev.sortie.internal.bypass.WideScan;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.exchange.ExchangeOutputRdd;
import dev.sortie.internal.exchange.StockShuffleBlocks;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.scans.Transitions;
import dev.sortie.internal.sort.PartitionSorter;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LeafExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/** The form in which Sortie's operators read a child. */
public final class Inputs {
  private Inputs() {}

  /** For an operator that evaluates these keys. */
  public static OperatorInput of(SparkPlan child, List<? extends Expression> keys) {
    return bypass(child, keys).orElseGet(() -> readingNoFurtherThanAsked(child, keys));
  }

  /** For an operator that may stop early, and so must not meet an error in a later row. */
  public static OperatorInput readingNoFurtherThanAsked(
      SparkPlan child, List<? extends Expression> keys) {
    return Transitions.givesOnlyColumns(child) && !areInterpreted(keys)
        ? OperatorInput.ofBatches(child.executeColumnar(), hasCodegen(child, List.of()))
        : OperatorInput.ofRows(Transitions.asRows(child).execute());
  }

  private static Optional<OperatorInput> bypass(SparkPlan child, List<? extends Expression> keys) {
    if (areInterpreted(keys)) {
      return Optional.empty();
    }
    return ColumnBypass.of(child)
        .or(() -> Feature.WIDE_SCANS.refusal().isEmpty() ? WideScan.of(child) : Optional.empty());
  }

  /** Whether Spark would generate code for an operator over this child, with these expressions. */
  public static boolean hasCodegen(SparkPlan child, List<? extends Expression> expressions) {
    return child.conf().wholeStageEnabled()
        && !WholeStageCodegenExec.isTooManyFields(child.conf(), child.schema())
        && !areInterpreted(expressions);
  }

  /** Such expressions need rows: in a vector's array they would not see that an element is null. */
  private static boolean areInterpreted(List<? extends Expression> expressions) {
    return expressions.stream()
        .anyMatch(
            key ->
                key.exists(
                    part -> part instanceof CodegenFallback && !(part instanceof LeafExpression)));
  }

  /** Takes an exchange's rows as blocks, which keeps ties in order however they arrive. */
  public static RDD<InternalRow> sorted(
      SparkPlan child, List<? extends Expression> keys, PartitionSorter sort) {
    if (Transitions.givesOnlyColumns(child)) {
      return sort.of(of(child, keys));
    }
    Optional<OperatorInput> bypass = bypass(child, keys);
    if (bypass.isPresent()) {
      return sort.of(bypass.get());
    }
    RDD<InternalRow> rows = child.execute();
    if (rows instanceof ExchangeOutputRdd exchange) {
      return sort.ofBlocks(exchange.blocks(), exchange.ranges());
    }
    Optional<ShuffleExchangeExec> stock = stockExchange(child);
    return stock.isPresent() && Feature.EXCHANGE.refusal().isEmpty() && ShuffleManagers.isSparks()
        ? sort.ofBlocks(StockShuffleBlocks.of(rows, stock.get()), Optional.empty())
        : sort.of(OperatorInput.ofRows(rows));
  }

  /** A sort meets Spark's exchange where it reuses that of a branch with no sort. */
  private static Optional<ShuffleExchangeExec> stockExchange(SparkPlan plan) {
    return Optional.of(unwrapped(plan))
        .filter(ShuffleExchangeExec.class::isInstance)
        .map(ShuffleExchangeExec.class::cast)
        .filter(stock -> !(stock.outputPartitioning() instanceof RoundRobinPartitioning));
  }

  /** The node that a stage, a read of one, or a reuse stands for. */
  public static SparkPlan unwrapped(SparkPlan plan) {
    if (plan instanceof AQEShuffleReadExec read) {
      return unwrapped(read.child());
    }
    if (plan instanceof QueryStageExec stage) {
      return unwrapped(stage.plan());
    }
    return plan instanceof ReusedExchangeExec reused ? unwrapped(reused.child()) : plan;
  }

  /** Whether the tasks that give the plan's rows run such an operator. */
  public static boolean stageHas(SparkPlan plan, Predicate<SparkPlan> isWanted) {
    return !(plan instanceof Exchange)
        && (isWanted.test(plan)
            || Scala.list(plan.children()).stream().anyMatch(child -> stageHas(child, isWanted)));
  }
}
