package dev.sortie.internal.write;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.config.Setting;
import dev.sortie.internal.executor.ShownMetrics;
import dev.sortie.internal.input.StandIn;
import dev.sortie.internal.parquet.ParquetSettings;
import dev.sortie.internal.parquet.ParquetTypes;
import dev.sortie.internal.parquet.WrittenFields;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.datasources.WriteFilesSpec;
import org.apache.spark.sql.execution.datasources.WriteJobDescription;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.json4s.JValue;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Tuple2;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * Spark's write, with Sortie's writer for each file. It is of Spark's class, by which Spark finds
 * it.
 */
public final class SortieWriteFiles extends WriteFilesExec implements StandIn {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Map<String, SQLMetric> metrics;

  /** Spark copies a node through its public constructor. */
  public SortieWriteFiles(
      SparkPlan child,
      FileFormat format,
      Seq<Attribute> partitionColumns,
      Option<BucketSpec> buckets,
      Map<String, String> options,
      Map<String, String> staticPartitions) {
    super(child, format, partitionColumns, buckets, options, staticPartitions);
  }

  static SortieWriteFiles of(WriteFilesExec stock) {
    return new SortieWriteFiles(
        stock.child(),
        stock.fileFormat(),
        stock.partitionColumns(),
        stock.bucketSpec(),
        stock.options(),
        stock.staticPartitions());
  }

  @Override
  public WriteFilesExec stock() {
    return new WriteFilesExec(
        child(), fileFormat(), partitionColumns(), bucketSpec(), options(), staticPartitions());
  }

  @Override
  public RDD<WriterCommitMessage> doExecuteWrite(WriteFilesSpec spec) {
    WriteJobDescription job = spec.description();
    // The committer may have changed the settings since the plan was made.
    Optional<String> refusal =
        ParquetTypes.refusal(DataTypeUtils.fromAttributes(job.dataColumns()))
            .or(() -> ParquetSettings.refusal(job.serializableHadoopConf().value()));
    if (refusal.isPresent()) {
      WriteRule.logRefusal(refusal.get());
      return super.doExecuteWrite(spec);
    }
    if (Feature.FOLDER_WRITE.refusal().isEmpty() && FolderWrite.suits(spec, child())) {
      return FolderWrite.of(withOurWriter(job, job.allColumns()), spec.committer(), child());
    }
    // Spark takes a row's partition columns out before a file's writer sees it.
    return super.doExecuteWrite(
        new WriteFilesSpec(
            withOurWriter(job, job.dataColumns()),
            spec.committer(),
            spec.concurrentOutputWriterSpecFunc()));
  }

  private WriteJobDescription withOurWriter(WriteJobDescription job, Seq<Attribute> given) {
    List<Integer> ordinals = Ordinals.of(job.dataColumns(), given);
    return new WriteJobDescription(
        job.uuid(),
        job.serializableHadoopConf(),
        new ParquetWriterFactory(
            job.outputWriterFactory(),
            new WrittenFields(DataTypeUtils.fromAttributes(given), ordinals),
            Setting.BACKEND.valueIn(conf()),
            metrics()),
        job.allColumns(),
        job.dataColumns(),
        job.partitionColumns(),
        job.bucketSpec(),
        job.path(),
        job.customPartitionLocations(),
        job.maxRecordsPerFile(),
        job.timeZoneId(),
        job.statsTrackers());
  }

  @Override
  public synchronized Map<String, SQLMetric> metrics() {
    if (metrics == null) {
      metrics = ShownMetrics.forWrite(sparkContext());
    }
    return metrics;
  }

  @Override
  public WriteFilesExec withNewChildInternal(SparkPlan child) {
    return of(super.withNewChildInternal(child));
  }

  @Override
  public scala.collection.immutable.List<Tuple2<String, JValue>> jsonFields() {
    return stock().jsonFields();
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof SortieWriteFiles;
  }

  @Override
  public boolean equals(Object other) {
    return standsInForTheSameAs(other);
  }

  @Override
  public int hashCode() {
    return stock().hashCode();
  }
}
