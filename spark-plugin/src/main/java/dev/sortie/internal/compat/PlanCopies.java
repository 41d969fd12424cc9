package dev.sortie.internal.compat;

import dev.sortie.internal.compat.Reflection.Invoker;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/** Copies Spark's nodes with other columns. Their constructors differ between its versions. */
public final class PlanCopies {
  private static final Probed<Invoker> PROJECT =
      Probed.by(find -> find.copier(ProjectExec.class, "projectList", "child"));
  private static final Probed<Invoker> CACHE =
      Probed.by(find -> find.copier(InMemoryTableScanExec.class, "attributes"));
  private static final Probed<Invoker> FILES =
      Probed.by(
          find -> find.copier(FileSourceScanExec.class, "relation", "output", "requiredSchema"));

  private static final Probed<Invoker> BATCHES =
      Probed.by(find -> find.copier(BatchScanExec.class, "output", "scan"));

  private PlanCopies() {}

  public static SparkPlan of(BatchScanExec source, Seq<Attribute> output, Scan scan) {
    return (SparkPlan) BATCHES.get().with(source, output, scan);
  }

  public static SparkPlan of(ProjectExec project, Seq<NamedExpression> columns, SparkPlan child) {
    return (SparkPlan) PROJECT.get().with(project, columns, child);
  }

  public static SparkPlan of(InMemoryTableScanExec cache, Seq<Attribute> columns) {
    return (SparkPlan) CACHE.get().with(cache, columns);
  }

  public static SparkPlan of(
      FileSourceScanExec scan, HadoopFsRelation files, Seq<Attribute> output, StructType read) {
    return (SparkPlan) FILES.get().with(scan, files, output, read);
  }
}
