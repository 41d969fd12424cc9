package dev.sortie.internal.scans;

import dev.sortie.internal.compat.PlanCopies;
import dev.sortie.internal.interop.References;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Copies a scan to read fewer columns of the same rows. */
public final class NarrowScans {
  private NarrowScans() {}

  /** Whether it reads files that store each column apart. */
  public static boolean readsColumnarFiles(SparkPlan node) {
    return CompactionScans.readsColumns(node)
        || (node instanceof FileSourceScanExec scan && storesColumns(scan));
  }

  /** Empty if the node is of another kind, or has no column to leave out. A range is itself. */
  static Optional<SparkPlan> of(SparkPlan node, AttributeSet needed) {
    // Adaptive execution wraps a cache in a stage, which has filled it by now.
    SparkPlan source = node instanceof QueryStageExec stage ? stage.plan() : node;
    if (source instanceof InMemoryTableScanExec cache) {
      return Optional.of(PlanCopies.of(cache, Scala.seq(StageCopy.only(needed, cache.output()))));
    }
    if (node instanceof BatchScanExec) {
      return CompactionScans.pruned(node, needed);
    }
    if (node instanceof RangeExec) {
      return Optional.of(node);
    }
    return node instanceof FileSourceScanExec scan
            && storesColumns(scan)
            && !skipsCorruptFiles(scan)
        ? ofFiles(scan, needed.$plus$plus(References.of(Scala.list(scan.dataFilters()))))
        : Optional.empty();
  }

  /** Whether a file is corrupt depends on the columns that are read. */
  private static boolean skipsCorruptFiles(FileSourceScanExec scan) {
    return new FileSourceOptions(scan.relation().options()).ignoreCorruptFiles();
  }

  /** Which rows a text format finds malformed depends on the columns that it reads. */
  private static boolean storesColumns(FileSourceScanExec scan) {
    FileFormat format = scan.relation().fileFormat();
    return format instanceof ParquetFileFormat || format instanceof OrcFileFormat;
  }

  /**
   * A scan's output is the fields of its schema, and then columns that are constant in a file. Only
   * the table's own go: Delta finds deleted rows by a generated one that no expression names.
   */
  private static Optional<SparkPlan> ofFiles(FileSourceScanExec scan, AttributeSet needed) {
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
