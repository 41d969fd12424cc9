package dev.sortie.internal.explain;

import dev.sortie.internal.compat.WriterFields;
import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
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
    String format,
    Optional<ParquetTarget> parquet,
    Optional<Map<String, String>> iceberg) {
  /** What a write's files would hold, and its options. */
  record ParquetTarget(StructType schema, Map<String, String> options) {}

  private static UnplannedWrite of(
      LogicalPlan rows, List<String> keys, String format, Map<String, String> options) {
    return new UnplannedWrite(
        rows,
        keys,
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
      List<String> keys = new ArrayList<>(Scala.list(table.partitionColumnNames()));
      if (table.bucketSpec().isDefined()) {
        var buckets = table.bucketSpec().get();
        addBuckets(
            keys, Scala.list(buckets.bucketColumnNames()), Scala.list(buckets.sortColumnNames()));
      }
      return Optional.of(
          of(create.query(), keys, text(table.provider()), table.storage().properties()));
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
        rows, name, Scala.list(layout), text(table.provider()), table.properties(), options);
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
        provider,
        Optional.empty(),
        isIceberg ? Optional.of(written) : Optional.empty());
  }

  static UnplannedWrite of(WriterFields writer) {
    List<String> keys = new ArrayList<>(writer.partitionColumns());
    addBuckets(keys, writer.bucketColumns(), writer.sortColumns());
    return of(writer.rows().queryExecution().analyzed(), keys, writer.format(), writer.options());
  }

  Optional<String> refusal() {
    return format.equalsIgnoreCase("delta")
        ? Optional.of("Delta adds it after planning")
        : Optional.empty();
  }

  private static void addBuckets(List<String> keys, List<String> hashed, List<String> sorted) {
    if (!hashed.isEmpty()) {
      keys.add("bucket(" + String.join(", ", hashed) + ")");
      keys.addAll(sorted);
    }
  }

  private static String text(Option<String> value) {
    return value.isDefined() ? value.get() : "";
  }
}
