package dev.sortie.internal.explain;

import dev.sortie.internal.interop.Scala;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.ClassUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.ExternalRDDScanExec;
import org.apache.spark.sql.execution.LeafExecNode;
import org.apache.spark.sql.execution.ObjectProducerExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.RowDataSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.V1WriteCommand;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.FileScan;
import org.apache.spark.sql.execution.datasources.v2.V1FallbackWriters;
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * The sorting that has no node of its own in a plan. A node counts as free of it only if it is
 * known to be. Classes go by name, since many are in only some Sparks.
 */
final class HiddenSorts {
  private static final String SPARKS = "org.apache.spark.sql.execution.";

  /** All their operators ask the planner for the order that they need. */
  private static final Set<String> OPEN_PACKAGES =
      Stream.of("adaptive", "aggregate", "columnar", "exchange", "joins", "python", "window")
          .map(SPARKS::concat)
          .collect(Collectors.toSet());

  /** So do Spark's operators of these kinds. */
  private static final Set<String> OPEN_NODES =
      Set.of(
          "AppendColumnsExec",
          "BaseScriptTransformationExec",
          "BaseSubqueryExec",
          "CoalesceExec",
          "CollectMetricsExec",
          "ColumnarToRowExec",
          "CommandResultExec",
          "DataWritingCommandExec",
          "EmptyRelationExec",
          "ExpandExec",
          "FileSourceScanExec",
          "FilterExec",
          "GenerateExec",
          "GroupPartitionsExec",
          "HiveTableScanExec",
          "InputAdapter",
          "LimitExec",
          "LocalTableScanExec",
          "MergeRowsExec",
          "ObjectConsumerExec",
          "OneRowRelationExec",
          "ProjectExec",
          "RangeExec",
          "RowToColumnarExec",
          "SampleExec",
          "SortExec",
          "TakeOrderedAndProjectExec",
          "UnionExec",
          "V2ExistingTableWriteExec",
          "WholeStageCodegenExec",
          "WriteFilesExec");

  private static final Set<String> SORTS_A_VALUE = Set.of("ArraySort", "MapSort", "SortArray");

  private static final Set<String> SORTS_A_GROUP =
      Set.of(
          "ApproximatePercentile",
          "CollectTopK",
          "KllSketchAggBase",
          "MaxMinByK",
          "PercentileBase");

  /** Spark runs these as it analyzes them, so they must never be planned. */
  private static final Set<String> RUN_BY_THE_ANALYZER =
      Set.of(
          "CompoundBody",
          "ExecutableDuringAnalysis",
          "ExecuteImmediateQuery",
          "UnresolvedExecuteImmediate");

  private static final String OWN_QUERIES = "it may plan queries of its own as it runs";
  private static final String TAKEN_THEN = "Sortie takes the sorts in their plans";

  /**
   * What an explanation cannot look into.
   *
   * @param whose a sentence on who would run a sort there
   */
  record BlindSpot(String what, String why, String whose) {}

  private HiddenSorts() {}

  /** The sorts that a node is known to do itself, each with why it is Spark's. */
  static Map<String, String> in(SparkPlan node) {
    Map<String, String> sorts = new LinkedHashMap<>();
    if (node instanceof ShuffleExchangeExec
        && node.outputPartitioning() instanceof RoundRobinPartitioning inTurn
        && inTurn.numPartitions() > 1
        && node.conf().sortBeforeRepartition()) {
      sorts.put(
          "Sort before repartition(" + inTurn.numPartitions() + ")",
          "it is part of Spark's round-robin exchange");
    }
    if (node instanceof BaseAggregateExec aggregate) {
      findFallback(aggregate, node.conf(), sorts);
    }
    if (node instanceof DataWritingCommandExec exec && exec.cmd() instanceof V1WriteCommand write) {
      boolean isSorted = write.requiredOrdering().nonEmpty();
      boolean hasFolders = write.partitionColumns().size() > write.staticPartitions().size();
      if (isSorted || hasFolders || write.bucketSpec().isDefined()) {
        whyWriterSorts(node.conf(), !isSorted)
            .ifPresent(
                why -> sorts.put("Sort by partition and bucket, if the write needs one", why));
      }
    }
    Scala.list(node.expressions()).forEach(value -> findInValue(value, sorts));
    return sorts;
  }

  /** Says why a file writer sorts its rows itself, with no sort in its plan. */
  static Optional<String> whyWriterSorts(SQLConf conf, boolean takesAnyOrder) {
    if (takesAnyOrder && conf.maxConcurrentOutputFileWriters() > 0) {
      return Optional.of(
          "it is inside the writer under " + SQLConf.MAX_CONCURRENT_OUTPUT_FILE_WRITERS().key());
    }
    return conf.plannedWriteEnabled()
        ? Optional.empty()
        : Optional.of(SQLConf.PLANNED_WRITE_ENABLED().key() + " is false");
  }

  /** A hash aggregate turns to sorting when its table is full. */
  private static void findFallback(
      BaseAggregateExec aggregate, SQLConf conf, Map<String, String> sorts) {
    if (aggregate.groupingExpressions().isEmpty()) {
      return;
    }
    if (aggregate instanceof ObjectHashAggregateExec) {
      sorts.put(
          "Sort of groups, once a task has " + conf.objectAggSortBasedFallbackThreshold(),
          "it is inside an object hash aggregate");
    } else if (aggregate instanceof HashAggregateExec) {
      sorts.put("Sort of groups, if they outgrow memory", "it is inside a hash aggregate");
    }
  }

  private static void findInValue(Expression value, Map<String, String> sorts) {
    boolean hasOrder = value.children().exists(SortOrder.class::isInstance);
    if (isAnyOf(SORTS_A_VALUE, value)) {
      sorts.put(SortNames.ofCall(value), "it sorts within a value");
    } else if (isAnyOf(SORTS_A_GROUP, value) || (value instanceof AggregateFunction && hasOrder)) {
      sorts.put(SortNames.ofCall(value), "it sorts within a group's values");
    }
    Scala.list(value.children()).forEach(part -> findInValue(part, sorts));
  }

  /** Empty only if all the node's sorting is in the plan, or {@linkplain #in known}. */
  static Optional<BlindSpot> blindSpot(SparkPlan node) {
    if (isOpen(node)) {
      return Optional.empty();
    }
    String name = node.nodeName().strip();
    if (node instanceof RDDScanExec || node instanceof ExternalRDDScanExec) {
      return Optional.of(
          new BlindSpot(
              "the RDD of an input",
              "an RDD has no plan",
              "An RDD's own sorts are Spark's, unless Sortie's methods made them"));
    }
    if (node instanceof BatchScanExec || node instanceof RowDataSourceScanExec) {
      return Optional.of(
          new BlindSpot(name, "the source makes its own rows", "It would be the source's"));
    }
    if (node instanceof V1FallbackWriters write) {
      return Optional.of(ofWriter(isDeltas(write.table()) ? "delta" : write.table().name()));
    }
    if (node instanceof ExecutedCommandExec exec) {
      return Optional.of(ofCommand(exec.cmd().getClass().getSimpleName(), isDeltas(exec.cmd())));
    }
    return Optional.of(
        node instanceof LeafExecNode || node instanceof V2CommandExec
            ? ofCommand(name, false)
            : new BlindSpot(
                name, "Sortie does not know that operator", "It would not be Sortie's"));
  }

  /** Empty unless the statement is or holds one that runs as soon as it is analyzed. */
  static Optional<BlindSpot> blindSpotOfUnplanned(LogicalPlan statement) {
    Option<LogicalPlan> found = statement.find(node -> isAnyOf(RUN_BY_THE_ANALYZER, node));
    return found.isDefined()
        ? Optional.of(ofCommand(found.get().nodeName(), false))
        : Optional.empty();
  }

  /** For a source that writes its rows by itself. */
  static BlindSpot ofWriter(String source) {
    boolean isDeltas = source.equalsIgnoreCase("delta");
    return ofCommand(isDeltas ? "Delta's writer" : "the writer of " + source, isDeltas);
  }

  private static BlindSpot ofCommand(String name, boolean isDeltas) {
    return new BlindSpot(
        name,
        OWN_QUERIES,
        isDeltas ? TAKEN_THEN + ", but Delta's sort by partition columns is Spark's" : TAKEN_THEN);
  }

  private static boolean isDeltas(Object part) {
    return part.getClass().getName().startsWith("org.apache.spark.sql.delta.");
  }

  private static boolean isOpen(SparkPlan node) {
    if (node instanceof BatchScanExec batch) {
      // Another source may have taken over a top-k.
      return batch.scan() instanceof FileScan
          || batch.scan().getClass().getName().startsWith("org.apache.iceberg.");
    }
    String home = node.getClass().getPackageName();
    boolean isSparks = (home + ".").startsWith(SPARKS) || home.endsWith(".sql.hive.execution");
    return home.startsWith("dev.sortie.")
        || OPEN_PACKAGES.contains(home)
        || (isSparks && isAnyOf(OPEN_NODES, node))
        || (isSparks && !(node instanceof LeafExecNode) && node instanceof ObjectProducerExec)
        || node.nodeName().equals("Scan OneRowRelation");
  }

  private static boolean isAnyOf(Set<String> kinds, Object part) {
    for (Class<?> type : ClassUtils.hierarchy(part.getClass(), ClassUtils.Interfaces.INCLUDE)) {
      if (kinds.contains(type.getSimpleName())) {
        return true;
      }
    }
    return false;
  }
}
