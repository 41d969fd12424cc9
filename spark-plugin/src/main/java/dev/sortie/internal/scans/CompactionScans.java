package dev.sortie.internal.scans;

import dev.sortie.internal.compat.PlanCopies;
import dev.sortie.internal.interop.Scala;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.StructType;

/**
 * Iceberg's scan of the files that it is compacting. Those are fixed and no filter is pushed into
 * it, so a new scan with the same options reads the same rows.
 */
final class CompactionScans {
  private static final String STAGED = "org.apache.iceberg.spark.source.SparkStagedScan";

  private CompactionScans() {}

  static boolean readsColumns(SparkPlan node) {
    return isStaged(node) && node.supportsColumnar();
  }

  private static boolean isStaged(SparkPlan node) {
    return node instanceof BatchScanExec source
        && source.scan().getClass().getName().equals(STAGED);
  }

  /** Empty if the node is of another kind, or its source will not read only those columns. */
  static Optional<SparkPlan> pruned(SparkPlan node, AttributeSet needed) {
    if (!isStaged(node) || node.logicalLink().isEmpty()) {
      return Optional.empty();
    }
    BatchScanExec source = (BatchScanExec) node;
    List<Attribute> kept = StageCopy.only(needed, node.output());
    StructType schema = DataTypeUtils.fromAttributes(Scala.seq(kept));
    for (LogicalPlan leaf : Scala.list(node.logicalLink().get().collectLeaves())) {
      if (leaf instanceof DataSourceV2ScanRelation planned
          && planned.scan() == source.scan()
          && source.table() instanceof SupportsRead table
          && table.newScanBuilder(planned.relation().options())
              instanceof SupportsPushDownRequiredColumns builder) {
        builder.pruneColumns(schema);
        Scan scan = builder.build();
        if (Arrays.equals(scan.readSchema().fieldNames(), schema.fieldNames())) {
          return Optional.of(PlanCopies.of(source, Scala.seq(kept), scan));
        }
      }
    }
    return Optional.empty();
  }
}
