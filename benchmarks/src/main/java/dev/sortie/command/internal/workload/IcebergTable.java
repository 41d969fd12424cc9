package dev.sortie.command.internal.workload;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.spark.Folder;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** An Iceberg table, rewritten by {@code rewrite_data_files}. */
final class IcebergTable implements RewrittenTable {
  private static final String CATALOG = "sortie_bench";

  private final SparkSession spark;
  private final String table;
  private final long firstSnapshot;
  private final long targetFileBytes;

  IcebergTable(Dataset<Row> input, Folder warehouse, String name, int filesPerCore) {
    spark = input.sparkSession();
    table = CATALOG + ".db." + name;
    spark.conf().set("spark.sql.catalog." + CATALOG, "org.apache.iceberg.spark.SparkCatalog");
    spark.conf().set("spark.sql.catalog." + CATALOG + ".type", "hadoop");
    spark.conf().set("spark.sql.catalog." + CATALOG + ".warehouse", warehouse.toString());
    System.err.println("Making the Iceberg table");
    input.writeTo(table).createOrReplace();
    firstSnapshot = spark.table(table + ".snapshots").select("snapshot_id").first().getLong(0);
    // A task writes one file, so at the default of 512 MB a small table would use one core.
    long bytes =
        spark.table(table + ".files").selectExpr("sum(file_size_in_bytes)").first().getLong(0);
    targetFileBytes =
        Math.min(512 << 20, bytes / filesPerCore / spark.sparkContext().defaultParallelism());
  }

  @Override
  public void restore() {
    call("rollback_to_snapshot", "snapshot_id => " + firstSnapshot);
  }

  @Override
  public void copy() {
    rewrite("strategy => 'binpack'");
  }

  @Override
  public void zOrder(List<String> columns) {
    sort("zorder(" + String.join(", ", columns) + ")");
  }

  void sort(String order) {
    rewrite("strategy => 'sort', sort_order => '" + order + "'");
  }

  @Override
  public Dataset<Row> rows() {
    return spark.table(table);
  }

  @Override
  public String file() {
    return "_file";
  }

  List<String> files() {
    return spark.table(table + ".files").select("file_path").as(Encoders.STRING()).collectAsList();
  }

  /** All files are rewritten as one group, so that the sort is total. */
  private void rewrite(String strategy) {
    String options =
        Map.of(
                "rewrite-all",
                true,
                "target-file-size-bytes",
                targetFileBytes,
                "max-file-group-size-bytes",
                Long.MAX_VALUE / 2)
            .entrySet()
            .stream()
            .map(option -> "'" + option.getKey() + "', '" + option.getValue() + "'")
            .collect(joining(", "));
    call("rewrite_data_files", strategy + ", options => map(" + options + ")");
  }

  private void call(String procedure, String arguments) {
    spark.sql(
        "CALL %s.system.%s(table => '%s', %s)".formatted(CATALOG, procedure, table, arguments));
  }
}
