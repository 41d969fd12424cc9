package dev.sortie.internal.input;

import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.scans.NarrowScans;
import dev.sortie.internal.scans.StageCopy;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;

/** Weighs running a plan's last stage a second time, to sample it, against keeping its rows. */
public final class RerunCost {
  /** A stage that reads less is done sooner than its rows could be stored and deleted. */
  private static final long FEW_BYTES = 1 << 20;

  private RerunCost() {}

  /** Code that is not Spark's may count its calls, as {@code observe} does its rows. */
  public static boolean favoursKeeping(SparkPlan plan) {
    List<SparkPlan> stage = stageOf(plan).toList();
    if (!stage.stream().allMatch(node -> isSource(node) || BuiltInCode.isOperator(node))) {
      return true;
    }
    return !stage.stream().allMatch(node -> isDecoded(node) || BuiltInCode.streams(node))
        && stage.stream().filter(RerunCost::isSource).mapToDouble(RerunCost::estimatedBytes).sum()
            >= FEW_BYTES;
  }

  /** Whether it computes nothing, and only hands on columns that are quick to read. */
  public static boolean onlyReads(SparkPlan plan) {
    return stageOf(plan)
        .allMatch(
            node ->
                (isDecoded(node) && !isExchanged(node))
                    || node instanceof ColumnarToRowExec
                    || node instanceof InputAdapter
                    || node instanceof UnionExec
                    || node instanceof WholeStageCodegenExec
                    || (node instanceof ProjectExec project
                        && project
                            .projectList()
                            .forall(column -> StageCopy.passedOn(column).isPresent())));
  }

  /** Spark's estimate of a plan's output, or the largest size if it has none. */
  public static long estimatedBytes(SparkPlan plan) {
    if (plan instanceof QueryStageExec stage && stage.isMaterialized()) {
      return (long) stage.getRuntimeStatistics().sizeInBytes().doubleValue();
    }
    if (plan instanceof FileSourceScanExec scan) {
      return scan.relation().sizeInBytes();
    }
    if (plan.logicalLink().isDefined() && !(plan instanceof AQEShuffleReadExec)) {
      return (long) plan.logicalLink().get().stats().sizeInBytes().doubleValue();
    }
    return plan.children().size() == 1 ? estimatedBytes(plan.children().head()) : Long.MAX_VALUE;
  }

  private static Stream<SparkPlan> stageOf(SparkPlan plan) {
    return Stream.concat(
        Stream.of(plan),
        isSource(plan)
            ? Stream.empty()
            : Scala.list(plan.children()).stream().flatMap(RerunCost::stageOf));
  }

  private static boolean isSource(SparkPlan node) {
    return isDecoded(node) || node instanceof FileSourceScanExec;
  }

  /** Its rows are stored in a form that is quick to read, or cost nothing to make. */
  private static boolean isDecoded(SparkPlan node) {
    SparkPlan source = Inputs.unwrapped(node);
    return isExchanged(source)
        || source instanceof InMemoryTableScanExec
        || source instanceof LocalTableScanExec
        || source instanceof RangeExec
        || NarrowScans.readsColumnarFiles(source);
  }

  private static boolean isExchanged(SparkPlan node) {
    return Inputs.unwrapped(node) instanceof Exchange;
  }
}
