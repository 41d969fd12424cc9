package dev.sortie.internal.input;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.PlanCopies;
import dev.sortie.internal.interop.References;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.Randn;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Copies scans of columnar files, caches or ranges, with the steps over them that take a row at a
 * time, to give only sort keys.
 */
public final class KeyScan {
  private KeyScan() {}

  /** Empty if the plan is of another kind, or reads nothing else anyway. */
  public static Optional<SparkPlan> pruned(SparkPlan plan, AttributeSet keys) {
    if (Feature.PLAN_COPIES.refusal().isPresent()) {
      return Optional.empty();
    }
    return prune(plan, keys).filter(copy -> copy.output().size() < plan.output().size());
  }

  /** A plan, and an order of its rows. */
  public record SampleSource(SparkPlan plan, List<SortOrder> order) {}

  /** Moves a pruned plan's last projection into the keys, so that only sampled rows pay for it. */
  public static SampleSource forSampling(SparkPlan pruned, List<SortOrder> order) {
    if (!(pruned instanceof ProjectExec project
        && SparksOwn.isOperator(project)
        && project.expressions().forall(column -> !column.exists(KeyScan::dependsOnEarlierRows)))) {
      return new SampleSource(runnable(pruned), order);
    }
    SparkPlan rows = project.child();
    return new SampleSource(
        runnable(rows instanceof ColumnarToRowExec toRows ? toRows.child() : rows),
        order.stream().map(key -> (SortOrder) inline(key, project)).toList());
  }

  private static SparkPlan runnable(SparkPlan plan) {
    return plan.supportsColumnar() ? plan : Inputs.withCodegen(plan);
  }

  /** A random number does not, as far as a sample can tell. */
  private static boolean dependsOnEarlierRows(Expression value) {
    return value instanceof Nondeterministic && !(value instanceof Rand || value instanceof Randn);
  }

  private static Expression inline(Expression value, ProjectExec project) {
    for (NamedExpression column : Scala.list(project.projectList())) {
      if (column instanceof Alias alias
          && value instanceof Attribute used
          && used.exprId().equals(alias.exprId())) {
        return alias.child();
      }
    }
    return value.withNewChildren(
        Scala.seq(
            Scala.list(value.children()).stream().map(part -> inline(part, project)).toList()));
  }

  private static Optional<SparkPlan> prune(SparkPlan plan, AttributeSet needed) {
    if (plan instanceof WholeStageCodegenExec
        || plan instanceof InputAdapter
        || plan instanceof ColumnarToRowExec) {
      return prune(((UnaryExecNode) plan).child(), needed);
    }
    if (plan instanceof FilterExec filter) {
      return prune(filter.child(), needed.$plus$plus(filter.references()))
          .map(child -> new FilterExec(filter.condition(), Inputs.asRows(child)));
    }
    if (plan instanceof ProjectExec project) {
      List<NamedExpression> kept =
          Scala.list(project.projectList()).stream().filter(needed::contains).toList();
      return prune(project.child(), References.of(kept))
          .map(child -> new ProjectExec(Scala.seq(kept), Inputs.asRows(child)));
    }
    if (plan instanceof GenerateExec generate) {
      List<Attribute> kept =
          Scala.list(generate.requiredChildOutput()).stream().filter(needed::contains).toList();
      AttributeSet read =
          References.of(kept).$plus$plus(((Expression) generate.generator()).references());
      return prune(generate.child(), read)
          .map(
              child ->
                  new GenerateExec(
                      generate.generator(),
                      Scala.seq(kept),
                      generate.outer(),
                      generate.generatorOutput(),
                      Inputs.asRows(child)));
    }
    if (plan instanceof BroadcastHashJoinExec join) {
      return pruneJoin(join, needed);
    }
    if (plan instanceof UnionExec union) {
      return pruneUnion(union, needed);
    }
    // Adaptive execution wraps a cache in a stage, which has filled it by now.
    SparkPlan source = plan instanceof QueryStageExec stage ? stage.plan() : plan;
    if (source instanceof InMemoryTableScanExec cache) {
      List<Attribute> kept = Scala.list(cache.output()).stream().filter(needed::contains).toList();
      return Optional.of(PlanCopies.of(cache, Scala.seq(kept)));
    }
    if (plan instanceof BatchScanExec) {
      return StagedScans.pruned(plan, needed);
    }
    if (plan instanceof RangeExec) {
      return Optional.of(plan);
    }
    return plan instanceof FileSourceScanExec scan
            && storesColumns(scan)
            && !skipsCorruptFiles(scan)
        ? pruneScan(scan, needed.$plus$plus(References.of(Scala.list(scan.dataFilters()))))
        : Optional.empty();
  }

  /** The copy reads the join's own broadcast. */
  private static Optional<SparkPlan> pruneJoin(BroadcastHashJoinExec join, AttributeSet needed) {
    boolean buildsLeft = join.buildSide() instanceof BuildLeft$;
    SparkPlan side = buildsLeft ? join.left() : join.right();
    SparkPlan built = side instanceof InputAdapter adapter ? adapter.child() : side;
    SparkPlan shared =
        built instanceof Exchange exchange
            ? new ReusedExchangeExec(built.output(), exchange)
            : built;
    return prune(buildsLeft ? join.right() : join.left(), needed.$plus$plus(join.references()))
        .map(Inputs::asRows)
        .map(
            streamed ->
                join.withNewChildren(
                    Scala.seq(buildsLeft ? List.of(shared, streamed) : List.of(streamed, shared))));
  }

  /** Whether a file is corrupt depends on the columns that are read. */
  private static boolean skipsCorruptFiles(FileSourceScanExec scan) {
    return new FileSourceOptions(scan.relation().options()).ignoreCorruptFiles();
  }

  /** A union matches its children's columns by position. */
  private static Optional<SparkPlan> pruneUnion(UnionExec union, AttributeSet needed) {
    List<Attribute> output = Scala.list(union.output());
    int[] kept =
        IntStream.range(0, output.size()).filter(i -> needed.contains(output.get(i))).toArray();
    List<SparkPlan> children = new ArrayList<>();
    for (SparkPlan child : Scala.list(union.children())) {
      List<Attribute> all = Scala.list(child.output());
      List<NamedExpression> columns =
          IntStream.of(kept).<NamedExpression>mapToObj(all::get).toList();
      Optional<SparkPlan> pruned = prune(child, References.of(columns));
      if (pruned.isEmpty()) {
        return Optional.empty();
      }
      children.add(new ProjectExec(Scala.seq(columns), Inputs.asRows(pruned.get())));
    }
    return Optional.of(union.withNewChildren(Scala.seq(children)));
  }

  /** Which rows a text format finds malformed depends on the columns that it reads. */
  static boolean storesColumns(FileSourceScanExec scan) {
    FileFormat format = scan.relation().fileFormat();
    return format instanceof ParquetFileFormat || format instanceof OrcFileFormat;
  }

  /**
   * A scan's output is the fields of its schema, and then columns that are constant in a file. Only
   * the table's own go: Delta finds deleted rows by a generated one that no expression names.
   */
  private static Optional<SparkPlan> pruneScan(FileSourceScanExec scan, AttributeSet needed) {
    StructField[] fields = scan.requiredSchema().fields();
    List<Attribute> output = Scala.list(scan.output());
    Set<String> stored = new HashSet<>(List.of(scan.relation().dataSchema().fieldNames()));
    List<StructField> keptFields = new ArrayList<>();
    List<Attribute> keptOutput = new ArrayList<>();
    for (int i = 0; i < output.size(); i++) {
      if (i >= fields.length
          || !stored.contains(fields[i].name())
          || needed.contains(output.get(i))) {
        keptOutput.add(output.get(i));
        if (i < fields.length) {
          keptFields.add(fields[i]);
        }
      }
    }
    if (keptFields.size() == fields.length) {
      return Optional.empty();
    }
    return Optional.of(
        PlanCopies.of(
            scan,
            withoutLocalVectoredReads(scan.relation()),
            Scala.seq(keptOutput),
            new StructType(keptFields.toArray(StructField[]::new))));
  }

  /**
   * Hadoop reads each range of a local file on a thread of its own, which lives on and keeps a
   * native buffer as large as its largest read. Scattered columns would add threads for the full
   * scan to fill.
   */
  private static HadoopFsRelation withoutLocalVectoredReads(HadoopFsRelation files) {
    if (Scala.list(files.location().rootPaths()).stream()
        .noneMatch(path -> "file".equals(path.toUri().getScheme()))) {
      return files;
    }
    return new HadoopFsRelation(
        files.location(),
        files.partitionSchema(),
        files.dataSchema(),
        files.bucketSpec(),
        files.fileFormat(),
        Scala.updated(files.options(), "parquet.hadoop.vectored.io.enabled", "false"),
        files.sparkSession());
  }
}
