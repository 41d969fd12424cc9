package dev.sortie.internal.scans;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.References;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Copies scans of columnar files, caches or ranges, with the steps over them that take a row at a
 * time, to give only sort keys.
 */
public final class KeyScan extends StageCopy {
  private KeyScan() {}

  /** Empty if the plan is of another kind, or reads nothing else anyway. */
  public static Optional<SparkPlan> pruned(SparkPlan plan, AttributeSet keys) {
    if (Feature.PLAN_COPIES.refusal().isPresent()) {
      return Optional.empty();
    }
    return new KeyScan()
        .copy(plan, keys)
        .filter(copy -> copy.output().size() < plan.output().size());
  }

  @Override
  protected Optional<SparkPlan> copyOther(SparkPlan plan, AttributeSet needed) {
    if (plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter
        || plan instanceof ColumnarToRowExec) {
      return copy(((UnaryExecNode) plan).child(), needed);
    }
    if (plan instanceof GenerateExec generate) {
      List<Attribute> kept = only(needed, generate.requiredChildOutput());
      AttributeSet read =
          References.of(kept).$plus$plus(((Expression) generate.generator()).references());
      return copyAsRows(generate.child(), read)
          .map(
              child ->
                  new GenerateExec(
                      generate.generator(),
                      Scala.seq(kept),
                      generate.outer(),
                      generate.generatorOutput(),
                      child));
    }
    if (plan instanceof BroadcastHashJoinExec join) {
      return copyJoin(join, needed);
    }
    if (plan instanceof UnionExec union) {
      return copyUnion(union, needed);
    }
    return NarrowScans.of(plan, needed);
  }

  /** The copy reads the join's own broadcast. */
  private Optional<SparkPlan> copyJoin(BroadcastHashJoinExec join, AttributeSet needed) {
    boolean buildsLeft = join.buildSide() instanceof BuildLeft$;
    SparkPlan side = buildsLeft ? join.left() : join.right();
    SparkPlan built = side instanceof InputAdapter adapter ? adapter.child() : side;
    SparkPlan shared =
        built instanceof Exchange exchange
            ? new ReusedExchangeExec(built.output(), exchange)
            : built;
    return copyAsRows(buildsLeft ? join.right() : join.left(), needed.$plus$plus(join.references()))
        .map(
            streamed ->
                join.withNewChildren(
                    Scala.seq(buildsLeft ? List.of(shared, streamed) : List.of(streamed, shared))));
  }

  /** A union matches its children's columns by position. */
  private Optional<SparkPlan> copyUnion(UnionExec union, AttributeSet needed) {
    List<Attribute> output = Scala.list(union.output());
    int[] kept =
        IntStream.range(0, output.size()).filter(i -> needed.contains(output.get(i))).toArray();
    List<SparkPlan> children = new ArrayList<>();
    for (SparkPlan child : Scala.list(union.children())) {
      List<Attribute> all = Scala.list(child.output());
      List<NamedExpression> columns =
          IntStream.of(kept).<NamedExpression>mapToObj(all::get).toList();
      Optional<SparkPlan> pruned = copyAsRows(child, References.of(columns));
      if (pruned.isEmpty()) {
        return Optional.empty();
      }
      children.add(new ProjectExec(Scala.seq(columns), pruned.get()));
    }
    return Optional.of(union.withNewChildren(Scala.seq(children)));
  }
}
