package dev.sortie.internal.input;

import dev.sortie.internal.compat.Partitionings;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionWithRandomSeed;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.python.AttachDistributedSequenceExec;

/**
 * Finds what can see how a hash exchange's rows are cut into partitions: a sample, random numbers,
 * generated ids and partition ids. Adaptive execution joins partitions by their bytes on disk,
 * which only Spark's own exchange can tell exactly.
 */
public final class PartitionWatchers {
  /** On the leaves, which adaptive execution keeps in its stages when it plans again. */
  private static final TreeNodeTag<Boolean> SEEN = new TreeNodeTag<>("sortie.partitionsSeen");

  private PartitionWatchers() {}

  /**
   * Whether the query that this plan belongs to sees a hash exchange's partitions. If so, all its
   * hash exchanges matter: those of a join are cut alike, those of a union share the cores, and any
   * two may be reused for each other. A subquery is planned first, and knows nothing of its query,
   * so this leaves a mark for it to find.
   */
  public static boolean markIfSeen(SparkPlan plan) {
    List<SparkPlan> leaves =
        nodesOf(plan).filter(node -> inputsOf(node).findAny().isEmpty()).toList();
    List<SparkPlan> unmarked =
        leaves.stream().filter(leaf -> leaf.getTagValue(SEEN).isEmpty()).toList();
    boolean seen = unmarked.size() < leaves.size() || seeAHashExchangeIn(plan);
    if (seen) {
      unmarked.forEach(leaf -> leaf.setTagValue(SEEN, true));
    }
    return seen;
  }

  private static boolean seeAHashExchangeIn(SparkPlan plan) {
    return (watches(plan) && readsHashExchange(plan))
        || inputsOf(plan).anyMatch(PartitionWatchers::seeAHashExchangeIn)
        || Scala.list(plan.subqueries()).stream().anyMatch(PartitionWatchers::seeAHashExchangeIn);
  }

  /** The plan's nodes, with those of its stages and subqueries. */
  public static Stream<SparkPlan> nodesOf(SparkPlan plan) {
    return Stream.concat(
        Stream.of(plan),
        Stream.concat(inputsOf(plan), Scala.list(plan.subqueries()).stream())
            .flatMap(PartitionWatchers::nodesOf));
  }

  static boolean seesPartitions(Expression value) {
    return value instanceof ExpressionWithRandomSeed
        || value instanceof MonotonicallyIncreasingID
        || value instanceof SparkPartitionID;
  }

  /** A user's function may seed a generator by its partition. */
  private static boolean maySeePartitions(Expression value) {
    return seesPartitions(value)
        || (value instanceof UserDefinedExpression && !value.deterministic());
  }

  private static boolean watches(SparkPlan node) {
    return node instanceof SampleExec
        || node instanceof AttachDistributedSequenceExec
        || node.expressions().exists(value -> value.exists(PartitionWatchers::maySeePartitions));
  }

  /**
   * Another exchange passes on the order of its input's partitions. A range exchange's own are
   * drawn at random, in Spark too.
   */
  private static boolean readsHashExchange(SparkPlan plan) {
    if (plan instanceof ShuffleExchangeLike) {
      Partitioning cut = plan.outputPartitioning();
      if (cut instanceof RangePartitioning) {
        return false;
      }
      if (isHash(cut)) {
        return true;
      }
    }
    return inputsOf(plan).anyMatch(PartitionWatchers::readsHashExchange);
  }

  public static boolean isHash(Partitioning cut) {
    return cut instanceof HashPartitioning || Partitionings.hashUnlessNull(cut).isPresent();
  }

  private static Stream<SparkPlan> inputsOf(SparkPlan plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return Stream.of(adaptive.initialPlan());
    }
    if (plan instanceof ReusedSubqueryExec reused) {
      return Stream.of(reused.child());
    }
    SparkPlan inner = Inputs.unwrapped(plan);
    return inner == plan ? Scala.list(plan.children()).stream() : Stream.of(inner);
  }
}
