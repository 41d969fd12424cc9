package dev.sortie.internal.explain;

import dev.sortie.internal.aggregates.PickingFunctions;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.TableWriterFields;
import dev.sortie.internal.compat.WriterFields;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.iceberg.IcebergRule;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.operators.ReplacementExec;
import dev.sortie.internal.operators.SortieAggregateLimitExec;
import dev.sortie.internal.plan.Planner;
import dev.sortie.internal.plan.WindowRules;
import dev.sortie.internal.write.WriteRule;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;

/**
 * Lists a query's sorts, top-ks, windows and range exchanges, and says who runs each. It also names
 * what it cannot look into.
 */
public final class Explanation {
  private static final String TAKEN = ": taken by Sortie";
  private static final String WRITE = "Parquet write";
  private static final String ICEBERG_WRITE = "Iceberg write";
  private static final String LEFT_TO_ICEBERG = ": left to Iceberg, because ";
  private static final String LEFT = ": left to Spark, because ";

  private static final HiddenSorts.BlindSpot UNNAMED_TARGET =
      new HiddenSorts.BlindSpot(
          "insertInto or saveAsTable",
          "a writer does not name its table, which may be partitioned or ordered",
          "EXPLAIN INSERT shows it, and nothing else sorts");

  private final SessionState session;

  /** Of a {@code writeTo}, whose plan lacks those that it would add to the table. */
  private Optional<StructType> givenColumns = Optional.empty();

  private final List<String> lines = new ArrayList<>();

  /** Canonical forms, since Spark runs equal subqueries once however often a plan names them. */
  private final Set<QueryPlan<?>> innerPlans = new HashSet<>();

  private Explanation(Dataset<?> query) {
    session = query.sparkSession().sessionState();
  }

  public static String of(Dataset<?> query) {
    Explanation explanation = new Explanation(query);
    if (query.queryExecution().analyzed() instanceof ExplainCommand statement) {
      HiddenSorts.blindSpotOfUnplanned(statement.logicalPlan())
          .ifPresentOrElse(
              explanation::describe, () -> explanation.visitUnrun(statement.logicalPlan()));
    } else {
      HiddenSorts.blindSpotOfUnplanned(query.queryExecution().logical())
          .ifPresent(explanation::describe);
      explanation.visit(query.queryExecution().executedPlan());
    }
    return explanation.text();
  }

  public static String of(DataFrameWriter<?> writer) {
    WriterFields told = WriterFields.of(writer);
    Explanation explanation = new Explanation(told.rows());
    explanation.visitWrite(UnplannedWrite.of(told));
    if (explanation.lines.isEmpty()) {
      explanation.describe(UNNAMED_TARGET);
    }
    return explanation.text();
  }

  public static String of(CreateTableWriter<?> writer) {
    TableWriterFields told = TableWriterFields.of(writer);
    Explanation explanation = new Explanation(told.rows());
    explanation.givenColumns = Optional.of(told.rows().schema());
    TableWrite.asAppend(explanation.session, told)
        .ifPresentOrElse(
            explanation::visitUnrun,
            () -> explanation.visitWrite(TableWrite.asCreate(explanation.session, told)));
    return explanation.text();
  }

  private String text() {
    return lines.isEmpty() ? "No sorts." : String.join("\n", lines);
  }

  private QueryExecution planOnly(LogicalPlan statement) {
    return session.executePlan(statement, CommandExecutionMode.SKIP());
  }

  private void visitUnrun(LogicalPlan statement) {
    QueryExecution planned = planOnly(statement);
    UnplannedWrite.of(planned.analyzed())
        .ifPresentOrElse(this::visitWrite, () -> visit(planned.executedPlan()));
  }

  private void visitWrite(UnplannedWrite write) {
    SparkPlan rows = planOnly(write.rows()).executedPlan();
    if (write.sortsByKeys()) {
      lines.add(
          "Sort by %s, if the write needs one".formatted(String.join(", ", write.keys()))
              + whyInactive()
                  .or(() -> write.refusal(session.conf()))
                  .map(why -> LEFT + why)
                  .orElse(TAKEN));
    }
    write.blindSpot().ifPresent(this::describe);
    visit(rows);
    if (write.parquet().isPresent() && whyInactive().isEmpty()) {
      describeWrite(write.parquet().get(), rows, !write.keys().isEmpty());
    }
    if (write.iceberg().isPresent() && whyInactive().isEmpty()) {
      describeNewIcebergTable(write, rows);
    }
  }

  /** Iceberg shuffles the rows of a partitioned table, which leaves their sort in another stage. */
  private void describeNewIcebergTable(UnplannedWrite write, SparkPlan rows) {
    boolean hasKeys = !write.keys().isEmpty();
    if (Feature.ICEBERG.refusal().isEmpty() && (hasKeys || Planner.endsInOperator(rows))) {
      var properties = Scala.javaMap(write.iceberg().orElseThrow());
      Optional<String> why = IcebergRule.refusal(session.conf(), rows.schema(), properties);
      lines.add(
          ICEBERG_WRITE
              + (hasKeys ? ", if it sorts" : "")
              + why.map(text -> LEFT_TO_ICEBERG + text).orElse(TAKEN));
    }
  }

  private void describeIcebergWrite(SparkPlan write) {
    if (IcebergRule.isMarked(write)) {
      if (Planner.endsInOperator(write.children().head().children().head())) {
        Optional<String> why =
            givenColumns.flatMap(all -> IcebergRule.refusal(session.conf(), all, Map.of()));
        lines.add(ICEBERG_WRITE + why.map(text -> LEFT_TO_ICEBERG + text).orElse(TAKEN));
      }
    } else if (whyInactive().isEmpty() && Planner.endsInOperator(write.children().head())) {
      IcebergRule.refusal(session.conf(), write)
          .ifPresent(why -> lines.add(ICEBERG_WRITE + LEFT_TO_ICEBERG + why));
    }
  }

  private void describeWrite(UnplannedWrite.ParquetTarget target, SparkPlan rows, boolean hasKeys) {
    if (Feature.WRITE.refusal().isPresent()) {
      return;
    }
    boolean sorts = Planner.endsInOperator(rows);
    if (sorts || hasKeys) {
      Optional<String> why = WriteRule.refusal(session, target.schema(), target.options());
      lines.add(
          WRITE + (sorts ? "" : ", if it sorts") + why.map(text -> LEFT + text).orElse(TAKEN));
    }
  }

  private void describeWrite(SparkPlan write) {
    if (WriteRule.isReplaced(write)) {
      lines.add(WRITE + TAKEN);
    } else if (Inputs.stageHas(write, Planner::isOperator)) {
      WriteRule.refusal(session, write).ifPresent(why -> lines.add(WRITE + LEFT + why));
    }
  }

  /** Goes into subqueries and cached plans too. */
  private void visit(QueryPlan<?> plan) {
    if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      boolean isDecided = adaptive.isFinalPlan() || whyInactive().isPresent();
      visit(isDecided ? adaptive.executedPlan() : Planner.preview(adaptive.executedPlan()));
    } else if (plan instanceof QueryStageExec stage) {
      visit(stage.plan());
    } else {
      if (plan instanceof SparkPlan node) {
        describe(node);
      }
      Scala.list(plan.innerChildren()).forEach(this::visitOnce);
      Scala.list(plan.children()).forEach(child -> visit((QueryPlan<?>) child));
      if (plan instanceof SparkPlan node
          && Feature.WRITE.refusal().isEmpty()
          && WriteRule.writesParquet(node)) {
        describeWrite(node);
      }
      if (plan instanceof SparkPlan node
          && Feature.ICEBERG.refusal().isEmpty()
          && IcebergRule.addsData(node)) {
        describeIcebergWrite(node);
      }
    }
  }

  private void visitOnce(QueryPlan<?> inner) {
    QueryPlan<?> plan = inner instanceof ReusedSubqueryExec reused ? reused.child() : inner;
    if (!(plan instanceof SparkPlan subquery) || innerPlans.add(subquery.canonicalized())) {
      visit(plan);
    }
  }

  private void describe(SparkPlan node) {
    if (node instanceof ReplacementExec ours) {
      String remark =
          WindowRules.whyInOneTask(node)
              .map(", in one task, because "::concat)
              .orElse(ours.remark());
      SortNames.ofReplaced(ours.stock()).ifPresent(what -> lines.add(what + TAKEN + remark));
    } else if (node instanceof SortAggregateExec aggregate) {
      describeLeft(aggregate);
    } else {
      SortNames.of(node).ifPresent(what -> lines.add(what + LEFT + whyLeft(node)));
    }
    HiddenSorts.in(node).forEach((what, why) -> addOnce(what + LEFT + why));
    HiddenSorts.blindSpot(node).ifPresent(this::describe);
    UnplannedWrite.rowsOf(node).ifPresent(rows -> visit(planOnly(rows).executedPlan()));
  }

  private void describe(HiddenSorts.BlindSpot spot) {
    String whose =
        whyInactive().map(why -> "Sortie takes none, because " + why).orElse(spot.whose());
    addOnce(
        "Any sort inside %s: cannot be seen, because %s. %s."
            .formatted(spot.what(), spot.why(), whose));
  }

  /** The steps of an aggregate would say the same. */
  private void addOnce(String line) {
    if (!lines.contains(line)) {
      lines.add(line);
    }
  }

  private void describeLeft(SortAggregateExec aggregate) {
    if (Feature.AGGREGATES.refusal().isEmpty() && PickingFunctions.areAllOf(aggregate)) {
      String why =
          whyInactive()
              .or(() -> SortieAggregateLimitExec.refusal(aggregate))
              .orElse("it feeds Spark's exchange");
      lines.add(SortNames.oneRow(aggregate) + LEFT + why);
    }
  }

  private String whyLeft(SparkPlan stock) {
    return whyInactive()
        .or(() -> Planner.refusal(stock))
        .orElse("it was planned while " + Setting.ENABLED.key() + " was false");
  }

  private Optional<String> whyInactive() {
    if (Scala.list(session.columnarRules()).stream().noneMatch(Planner.class::isInstance)) {
      return Optional.of("the session started without spark.plugins=dev.sortie.SortiePlugin");
    }
    return Setting.ENABLED.valueIn(session.conf())
        ? Optional.empty()
        : Optional.of(Setting.ENABLED.key() + " is false");
  }
}
