package dev.sortie.internal.bypass;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.interop.References;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.scans.StageCopy;
import dev.sortie.internal.vectors.ColumnForm;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.immutable.Seq;

/**
 * Reads filters and projections over a columnar scan without making rows of the columns that they
 * only pass on. Spark's own code still filters and computes, in a copy of the stage that gives the
 * computed columns and the numbers of the rows that it kept.
 */
public final class ColumnBypass extends StageCopy {
  private final Attribute rowNumber =
      DataTypeUtils.toAttribute(
          new StructField("rowNumber", DataTypes.LongType, false, Metadata.empty()));

  private final List<MetricCopy> metrics = new ArrayList<>();

  /** The SQL tab shows the nodes of the plan, so they get what their copies count. */
  private record MetricCopy(SQLMetric shown, SQLMetric counted) implements Serializable {}

  private ColumnBypass() {}

  /** Empty if the plan is of another kind, or computes more columns than it passes on. */
  public static Optional<OperatorInput> of(SparkPlan plan) {
    // A new node takes its session from the thread.
    if (SparkSession.getActiveSession().isEmpty()
        || Feature.PLAN_COPIES.refusal().isPresent()
        || !isOverReadableScan(plan)) {
      return Optional.empty();
    }
    List<Attribute> output = Scala.list(plan.output());
    int[] sources = output.stream().mapToInt(column -> source(plan, column.exprId())).toArray();
    List<Attribute> computed =
        IntStream.range(0, sources.length)
            .filter(i -> sources[i] == BypassCursor.COMPUTED)
            .mapToObj(output::get)
            .toList();
    Optional<SparkPlan> toRows = computed.isEmpty() ? unfilteredSource(plan) : Optional.empty();
    if (toRows.isPresent()) {
      return Optional.of(rearranged(toRows.get(), sources));
    }
    return 2 * computed.size() < output.size()
            && computed.stream().allMatch(column -> isPlain(column.dataType()))
        ? Optional.of(new ColumnBypass().read(plan, sources, computed))
        : Optional.empty();
  }

  /** The conversion to rows, if nothing above it filters or computes. */
  private static Optional<SparkPlan> unfilteredSource(SparkPlan plan) {
    if (plan instanceof ColumnarToRowExec) {
      return Optional.of(plan);
    }
    boolean onlyPassesOn =
        plan instanceof ProjectExec project
            ? project.projectList().forall(column -> passedOn(column).isPresent())
            : !(plan instanceof FilterExec);
    return onlyPassesOn ? unfilteredSource(plan.children().head()) : Optional.empty();
  }

  /** A stage that only picks and renames columns has no code that need run. */
  private static OperatorInput rearranged(SparkPlan toRows, int[] sources) {
    SQLMetric rows = toRows.longMetric("numOutputRows");
    SQLMetric batches = toRows.longMetric("numInputBatches");
    return OperatorInput.ofBatches(
        toRows.children().head().executeColumnar(),
        true,
        batch -> {
          rows.add(batch.numRows());
          batches.add(1);
          return new ColumnarBatch(
              IntStream.of(sources).mapToObj(batch::column).toArray(ColumnVector[]::new),
              batch.numRows());
        });
  }

  private static boolean isOverReadableScan(SparkPlan plan) {
    if (plan instanceof ProjectExec || passesColumnsOn(plan)) {
      return isOverReadableScan(plan.children().head());
    }
    return plan instanceof ColumnarToRowExec toRows
        && toRows.child() instanceof InputAdapter scan
        && isReadable(scan.schema());
  }

  /** An expression that Spark interprets cuts its generated code into several stages. */
  private static boolean passesColumnsOn(SparkPlan plan) {
    return plan instanceof FilterExec
        || plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter;
  }

  /** Whether a vector's getters for it are among those that every version of Spark has. */
  public static boolean isReadable(DataType type) {
    return type instanceof StructType struct
        ? Arrays.stream(struct.fields()).allMatch(field -> isReadable(field.dataType()))
        : type instanceof ArrayType || type instanceof MapType || isPlain(type);
  }

  private static boolean isPlain(DataType type) {
    return ColumnForm.isFlat(type)
        && !(type instanceof UserDefinedType || type instanceof NullType);
  }

  /** The index of the scan's column that a column is, under whatever name. */
  private static int source(SparkPlan plan, ExprId column) {
    if (passesColumnsOn(plan)) {
      return source(plan.children().head(), column);
    }
    int index = Scala.list(plan.output()).stream().map(Attribute::exprId).toList().indexOf(column);
    if (!(plan instanceof ProjectExec project)) {
      return index;
    }
    return passedOn(project.projectList().apply(index))
        .map(input -> source(project.child(), input.exprId()))
        .orElse(BypassCursor.COMPUTED);
  }

  private OperatorInput read(SparkPlan plan, int[] sources, List<Attribute> computed) {
    SparkPlan narrow = givingOnly(computed, plan);
    List<DataType> types = computed.stream().map(Attribute::dataType).toList();
    List<MetricCopy> copies = List.copyOf(metrics);
    return new OperatorInput(
        narrow.execute(),
        rows -> {
          TaskContext.get()
              .addTaskCompletionListener(
                  (TaskCompletionListener) task -> copies.forEach(ColumnBypass::report));
          return new BypassCursor(rows, sources, types);
        });
  }

  private static void report(MetricCopy metric) {
    if (!metric.counted.isZero()) {
      metric.shown.add(metric.counted.value());
      // A task may read several partitions.
      metric.counted.reset();
    }
  }

  /** Generated code reads a column only where it is used, so the others cost it nothing. */
  private SparkPlan givingOnly(List<Attribute> columns, SparkPlan plan) {
    if (plan instanceof WholeStageCodegenExec stage) {
      return over(stage, givingOnly(columns, stage.child()));
    }
    SparkPlan copy = copy(plan, References.of(columns)).orElseThrow();
    return copy instanceof ProjectExec && copy.output().size() == columns.size() + 1
        ? copy
        : new ProjectExec(Scala.seq(andNumber(columns)), copy);
  }

  /** The stages of generated code stay as Spark has cut them, and the scan gains row numbers. */
  @Override
  protected Optional<SparkPlan> copyOther(SparkPlan node, AttributeSet needed) {
    SparkPlan child = node.children().head();
    if (node instanceof ColumnarToRowExec) {
      return Optional.of(
          over(node, over(child, new NumberedScan(child.children().head(), rowNumber))));
    }
    if (node instanceof WholeStageCodegenExec) {
      return Optional.of(givingOnly(neededOrComputed(node.output(), node, needed), node));
    }
    return copy(child, needed).map(copy -> over(node, copy));
  }

  @Override
  protected List<NamedExpression> kept(ProjectExec project, AttributeSet needed) {
    return andNumber(neededOrComputed(project.projectList(), project, needed));
  }

  /** The copy computes all that the plan does, and leaves out only columns of the scan. */
  private static <T extends NamedExpression> List<T> neededOrComputed(
      Seq<T> columns, SparkPlan plan, AttributeSet needed) {
    return Scala.list(columns).stream()
        .filter(
            column ->
                needed.contains(column) || source(plan, column.exprId()) == BypassCursor.COMPUTED)
        .toList();
  }

  private List<NamedExpression> andNumber(List<? extends NamedExpression> columns) {
    return Stream.<NamedExpression>concat(columns.stream(), Stream.of(rowNumber)).toList();
  }

  private SparkPlan over(SparkPlan node, SparkPlan child) {
    return copied(node, node.withNewChildren(Scala.seq(List.of(child))));
  }

  @Override
  protected SparkPlan copied(SparkPlan node, SparkPlan copy) {
    for (String name : Scala.keys(node.metrics())) {
      metrics.add(new MetricCopy(node.longMetric(name), copy.longMetric(name)));
    }
    return copy;
  }
}
