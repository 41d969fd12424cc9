package dev.sortie.internal.scans;

import dev.sortie.internal.compat.PlanCopies;
import dev.sortie.internal.interop.References;
import dev.sortie.internal.interop.Scala;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;

/**
 * Copies a stage from its top down to its sources, and tells each step which of its columns the
 * copy above it needs. This takes filters and projections, and a subclass takes all other nodes.
 */
public abstract class StageCopy {
  /** Gives the needed columns, and perhaps more. Empty if a node cannot be copied. */
  protected final Optional<SparkPlan> copy(SparkPlan node, AttributeSet needed) {
    if (node instanceof FilterExec filter) {
      return copyAsRows(filter.child(), needed.$plus$plus(filter.references()))
          .map(child -> copied(filter, filter.withNewChildInternal(child)));
    }
    if (node instanceof ProjectExec project) {
      List<NamedExpression> kept = kept(project, needed);
      return copyAsRows(project.child(), References.of(kept))
          .map(child -> copied(project, PlanCopies.of(project, Scala.seq(kept), child)));
    }
    return copyOther(node, needed);
  }

  protected final Optional<SparkPlan> copyAsRows(SparkPlan node, AttributeSet needed) {
    return copy(node, needed).map(Transitions::asRows);
  }

  /** As {@link #copy}, of a node that neither filters nor projects. */
  protected abstract Optional<SparkPlan> copyOther(SparkPlan node, AttributeSet needed);

  /** The columns of a projection's copy. */
  protected List<NamedExpression> kept(ProjectExec project, AttributeSet needed) {
    return only(needed, project.projectList());
  }

  /** Sees the copy of each filter and projection, and returns it. */
  protected SparkPlan copied(SparkPlan node, SparkPlan copy) {
    return copy;
  }

  static <T extends NamedExpression> List<T> only(AttributeSet needed, Seq<T> columns) {
    return Scala.list(columns).stream().filter(needed::contains).toList();
  }

  /** The input that a projection's column is, under whatever name. Empty if it is computed. */
  public static Optional<Attribute> passedOn(NamedExpression column) {
    Object value = column instanceof Alias alias ? alias.child() : column;
    return value instanceof Attribute input ? Optional.of(input) : Optional.empty();
  }
}
