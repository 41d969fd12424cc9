package dev.sortie.internal.delta;

import dev.sortie.internal.compat.DeltaExpressions;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.sampling.ColumnRanges;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Delta clusters by each column's range id, and its optimizer rule scans the table once for each to
 * find the ranges. This runs before the optimizer, and finds them all in one scan.
 */
public final class RangeIdRule extends Rule<LogicalPlan> {
  private final SparkSession session;

  private RangeIdRule(SparkSession session) {
    this.session = session;
  }

  public static void addTo(SparkSessionExtensions extensions) {
    // The rule looks through every query, which a session with no Delta need not pay for.
    if (DeltaExpressions.arePresent()) {
      extensions.injectPlanNormalizationRule(RangeIdRule::new);
    }
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan node = plan.mapChildren(this::apply);
    if (!(node instanceof Project project)) {
      return node;
    }
    List<Expression> ids =
        Scala.list(project.expressions()).stream().flatMap(RangeIdRule::idsIn).distinct().toList();
    if (ids.isEmpty()
        || !Setting.ENABLED.valueIn(SQLConf.get())
        || !Setting.EVALUATE_ONCE.valueIn(SQLConf.get())) {
      return node;
    }
    Map<Expression, Expression> lookups = lookupsFor(ids, project.child());
    return node.mapExpressions(column -> replace(column, lookups));
  }

  /** Those of a nested field, or of any other expression, are left to Delta. */
  private static Stream<Expression> idsIn(Expression value) {
    return DeltaExpressions.isRangeId(value) && value.children().head() instanceof Attribute
        ? Stream.of(value)
        : Scala.list(value.children()).stream().flatMap(RangeIdRule::idsIn);
  }

  private Map<Expression, Expression> lookupsFor(List<Expression> ids, LogicalPlan table) {
    List<Attribute> columns = ids.stream().map(id -> (Attribute) id.children().head()).toList();
    QueryExecution scan =
        session
            .sessionState()
            .executePlan(
                new Project(Scala.<NamedExpression>seq(columns), table),
                CommandExecutionMode.SKIP());
    List<ColumnRanges.Division> divisions = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      divisions.add(new ColumnRanges.Division(columns.get(i), DeltaExpressions.ranges(ids.get(i))));
    }
    List<List<UnsafeRow>> bounds = ColumnRanges.bounds(scan.toRdd(), divisions, samplesPerRange());
    Map<Expression, Expression> lookups = new HashMap<>();
    for (int i = 0; i < ids.size(); i++) {
      RangeIds lookup = new RangeIds(divisions.get(i).order(), bounds.get(i));
      lookups.put(ids.get(i), DeltaExpressions.partitionOf(ids.get(i), lookup));
    }
    return lookups;
  }

  /**
   * Spark's setting is meant for ranges that become tasks. These are only a grid, from which an
   * exchange then cuts even files, and by default a bound is off by about 0.2% of the rows.
   */
  private static int samplesPerRange() {
    return Math.max(1, SQLConf.get().rangeExchangeSampleSizePerPartition() / 5);
  }

  private static Expression replace(Expression value, Map<Expression, Expression> lookups) {
    Expression lookup = lookups.get(value);
    return lookup != null ? lookup : value.mapChildren(part -> replace(part, lookups));
  }
}
