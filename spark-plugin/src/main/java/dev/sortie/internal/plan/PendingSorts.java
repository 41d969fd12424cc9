package dev.sortie.internal.plan;

import static dev.sortie.internal.operators.Rewrites.inPlaceOf;
import static dev.sortie.internal.operators.Rewrites.mapChildren;

import dev.sortie.internal.input.StandIn;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.json4s.JValue;
import scala.Tuple2;
import scala.collection.immutable.List;
import scala.collection.immutable.Seq;

/**
 * Gives Spark's sorts and top-ks Sortie's names while they wait for their adaptive stage. They are
 * still of Spark's classes, with its canonical forms, so its rules treat them as its own.
 */
public final class PendingSorts {
  private PendingSorts() {}

  static SparkPlan announce(SparkPlan plan) {
    SparkPlan node = mapChildren(plan, PendingSorts::announce);
    if (node instanceof SortExec sort && Planner.refusal(node).isEmpty()) {
      return inPlaceOf(
          node,
          new PendingSort(
              sort.sortOrder(), sort.global(), sort.child(), sort.testSpillFrequency()));
    }
    return node instanceof TakeOrderedAndProjectExec top && Planner.refusal(node).isEmpty()
        ? inPlaceOf(
            node,
            new PendingTopK(
                top.limit(), top.sortOrder(), top.projectList(), top.child(), top.offset()))
        : node;
  }

  /** So that a sort which is left to Spark after all does not run under Sortie's name. */
  static SparkPlan withdraw(SparkPlan plan) {
    SparkPlan node = mapChildren(plan, PendingSorts::withdraw);
    return node instanceof Pending pending ? inPlaceOf(node, pending.stock()) : node;
  }

  /** Each must repeat its overrides, since Spark's classes would win over an interface's. */
  interface Pending extends StandIn {}

  /** Spark copies a node through its public constructor. */
  public static final class PendingSort extends SortExec implements Pending {
    private static final long serialVersionUID = 1L;

    public PendingSort(Seq<SortOrder> order, boolean global, SparkPlan child, int spillFrequency) {
      super(order, global, child, spillFrequency);
    }

    @Override
    public SparkPlan stock() {
      return new SortExec(sortOrder(), global(), child(), testSpillFrequency());
    }

    @Override
    public SortExec withNewChildInternal(SparkPlan child) {
      return new PendingSort(sortOrder(), global(), child, testSpillFrequency());
    }

    @Override
    public String nodeName() {
      return "SortieSort";
    }

    @Override
    public SparkPlan doCanonicalize() {
      return stock().canonicalized();
    }

    @Override
    public List<Tuple2<String, JValue>> jsonFields() {
      return stock().jsonFields();
    }

    @Override
    public boolean canEqual(Object other) {
      return other instanceof PendingSort;
    }

    @Override
    public boolean equals(Object other) {
      return standsInForTheSameAs(other);
    }

    @Override
    public int hashCode() {
      return stock().hashCode();
    }
  }

  /** As {@link PendingSort}. */
  public static final class PendingTopK extends TakeOrderedAndProjectExec implements Pending {
    private static final long serialVersionUID = 1L;

    public PendingTopK(
        int limit,
        Seq<SortOrder> order,
        Seq<NamedExpression> columns,
        SparkPlan child,
        int offset) {
      super(limit, order, columns, child, offset);
    }

    @Override
    public SparkPlan stock() {
      return new TakeOrderedAndProjectExec(limit(), sortOrder(), projectList(), child(), offset());
    }

    @Override
    public SparkPlan withNewChildInternal(SparkPlan child) {
      return new PendingTopK(limit(), sortOrder(), projectList(), child, offset());
    }

    @Override
    public String nodeName() {
      return "SortieTopK";
    }

    @Override
    public String simpleString(int maxFields) {
      return super.simpleString(maxFields).replaceFirst("^\\w+", nodeName());
    }

    @Override
    public SparkPlan doCanonicalize() {
      return stock().canonicalized();
    }

    @Override
    public List<Tuple2<String, JValue>> jsonFields() {
      return stock().jsonFields();
    }

    @Override
    public boolean canEqual(Object other) {
      return other instanceof PendingTopK;
    }

    @Override
    public boolean equals(Object other) {
      return standsInForTheSameAs(other);
    }

    @Override
    public int hashCode() {
      return stock().hashCode();
    }
  }
}
