package dev.sortie.internal.explain;

import dev.sortie.internal.compat.WriterFields;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.execution.datasources.v2.V1FallbackWriters;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/**
 * A write that Spark plans only after it has made or emptied its target.
 *
 * @param keys by which it lays out its files
 * @param parquet empty unless it is a write of Spark's own Parquet source
 * @param iceberg empty unless it makes an Iceberg table, and then that table's properties
 */
record UnplannedWrite(
    LogicalPlan rows,
    List<String> keys,
    boolean sortsBuckets,
    String format,
    Optional<ParquetTarget> parquet,
    Optional<Map<String, String>> iceberg) {

  private static final Set<String> PLANNED_FORMATS =
      Set.of("avro", "csv", "json", "noop", "orc", "parquet", "text", "xml");

  /** What a write's files would hold, and its options. */
  record ParquetTarget(StructType schema, Map<String, String> options) {}

  private static UnplannedWrite of(
      LogicalPlan rows,
      List<String> folders,
      List<String> hashed,
      List<String> sorted,
      String format,
      Map<String, String> options) {
    List<String> keys = new ArrayList<>(folders);
    if (!hashed.isEmpty()) {
      keys.add("bucket(" + String.join(", ", hashed) + ")");
      keys.addAll(sorted);
    }
    return new UnplannedWrite(
        rows,
        keys,
        !sorted.isEmpty(),
        format,
        format.equalsIgnoreCase("parquet")
            ? Optional.of(new ParquetTarget(rows.schema(), options))
            : Optional.empty(),
        Optional.empty());
  }

  /** Empty for any other statement, such as an {@code INSERT}, whose plan shows its sort. */
  static Optional<UnplannedWrite> of(LogicalPlan statement) {
    if (statement instanceof CreateDataSourceTableAsSelectCommand create) {
      CatalogTable table = create.table();
      Option<BucketSpec> buckets = table.bucketSpec();
      return Optional.of(
          of(
              create.query(),
              Scala.list(table.partitionColumnNames()),
              buckets.isDefined() ? Scala.list(buckets.get().bucketColumnNames()) : List.of(),
              buckets.isDefined() ? Scala.list(buckets.get().sortColumnNames()) : List.of(),
              formatOf(table.provider()),
              table.storage().properties()));
    }
    if (statement instanceof CreateTableAsSelect create) {
      return Optional.of(
          of(
              create.query(),
              create.name(),
              create.partitioning(),
              create.tableSpec(),
              create.writeOptions()));
    }
    return statement instanceof ReplaceTableAsSelect replace
        ? Optional.of(
            of(
                replace.query(),
                replace.name(),
                replace.partitioning(),
                replace.tableSpec(),
                replace.writeOptions()))
        : Optional.empty();
  }

  private static UnplannedWrite of(
      LogicalPlan rows,
      LogicalPlan name,
      Seq<Transform> layout,
      TableSpecBase table,
      Map<String, String> options) {
    return ofTable(
        rows, name, Scala.list(layout), formatOf(table.provider()), table.properties(), options);
  }

  /** Of a table in a catalog. */
  static UnplannedWrite ofTable(
      LogicalPlan rows,
      LogicalPlan name,
      List<Transform> layout,
      String provider,
      Map<String, String> properties,
      Map<String, String> options) {
    boolean isIceberg =
        provider.equalsIgnoreCase("iceberg")
            || (name instanceof ResolvedIdentifier table
                && table
                    .catalog()
                    .getClass()
                    .getName()
                    .equals("org.apache.iceberg.spark.SparkCatalog"));
    Option<String> codec = options.get("compression-codec");
    Map<String, String> written =
        codec.isDefined()
            ? Scala.updated(properties, "write.parquet.compression-codec", codec.get())
            : properties;
    return new UnplannedWrite(
        rows,
        layout.stream().map(Transform::describe).toList(),
        layout.stream().anyMatch(part -> part.name().equals("sorted_bucket")),
        provider,
        Optional.empty(),
        isIceberg ? Optional.of(written) : Optional.empty());
  }

  static UnplannedWrite of(WriterFields writer) {
    return of(
        writer.rows().queryExecution().analyzed(),
        writer.partitionColumns(),
        writer.bucketColumns(),
        writer.sortColumns(),
        writer.format(),
        writer.options());
  }

  /** The rows that a command would plan and write as it runs, if it shows them. */
  static Optional<LogicalPlan> rowsOf(SparkPlan command) {
    if (command instanceof V1FallbackWriters write) {
      return Optional.of(write.plan());
    }
    return command instanceof ExecutedCommandExec exec && exec.cmd() instanceof V2WriteCommand write
        ? Optional.of(write.query())
        : Optional.empty();
  }

  /** Whether it has keys, and a writer that is known to sort by them. */
  boolean sortsByKeys() {
    return !keys.isEmpty() && (blindSpot().isEmpty() || format.equalsIgnoreCase("delta"));
  }

  /** Says why the sort by its keys would not be Sortie's. */
  Optional<String> refusal(SQLConf conf) {
    if (format.equalsIgnoreCase("delta")) {
      return Optional.of("Delta adds it after planning");
    }
    return iceberg.isPresent() ? Optional.empty() : HiddenSorts.whyWriterSorts(conf, !sortsBuckets);
  }

  /** Empty if Spark plans all that the write does. */
  Optional<HiddenSorts.BlindSpot> blindSpot() {
    return iceberg.isPresent() || PLANNED_FORMATS.contains(format.toLowerCase(Locale.ROOT))
        ? Optional.empty()
        : Optional.of(HiddenSorts.ofWriter(format));
  }

  private static String formatOf(Option<String> provider) {
    return provider.isDefined() ? provider.get() : SQLConf.get().defaultDataSourceName();
  }
}
