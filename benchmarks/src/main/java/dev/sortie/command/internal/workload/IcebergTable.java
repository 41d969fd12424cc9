package dev.sortie.command.internal.workload;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.data.GeneratedData;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.verify.Digest;
import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** An Iceberg table, rewritten by {@code rewrite_data_files}. */
final class IcebergTable implements RewrittenTable {
  static final String DATA_PATH = "write.data.path";

  private static final String CATALOG = "sortie_bench";

  private final SparkSession spark;
  final String name;
  private final Folder output;
  private final long firstSnapshot;
  private final long targetFileBytes;

  IcebergTable(Dataset<Row> input, Folder warehouse, String table, int filesPerCore) {
    spark = input.sparkSession();
    name = declare(spark, warehouse, table);
    output = warehouse.child(table + "-rewritten");
    System.err.println("Making the Iceberg table");
    spark.sql("DROP TABLE IF EXISTS " + name);
    input.writeTo(name).createOrReplace();
    spark.sql("ALTER TABLE %s SET TBLPROPERTIES ('%s' = '%s')".formatted(name, DATA_PATH, output));
    firstSnapshot = spark.table(name + ".snapshots").select("snapshot_id").first().getLong(0);
    // A task writes one file, so at the default of 512 MB a small table would use one core.
    long bytes =
        spark.table(name + ".files").selectExpr("sum(file_size_in_bytes)").first().getLong(0);
    targetFileBytes =
        Math.min(512 << 20, bytes / filesPerCore / spark.sparkContext().defaultParallelism());
  }

  /** Gives the session a catalog in the folder, and returns the table's full name. */
  static String declare(SparkSession spark, Folder warehouse, String table) {
    spark.conf().set("spark.sql.catalog." + CATALOG, "org.apache.iceberg.spark.SparkCatalog");
    spark.conf().set("spark.sql.catalog." + CATALOG + ".type", "hadoop");
    spark.conf().set("spark.sql.catalog." + CATALOG + ".warehouse", warehouse.toString());
    return CATALOG + ".db." + table;
  }

  /**
   * Fails unless stock Iceberg reads the sort's rows from the table, and its files are in order.
   */
  static void check(String name, QueryJob sort, Side writer) {
    SparkSession spark = sort.input().sparkSession();
    Side.STOCK.select(spark);
    Digest.of(spark.table(name), List.of(), Digest.allColumns(sort.input()))
        .check(sort.expected(), false, writer.title);
    List<String> files =
        spark.table(name + ".files").select("file_path").as(Encoders.STRING()).collectAsList();
    sort.checkFiles(GeneratedData.PARQUET, files, writer);
  }

  @Override
  public void restore() {
    call("rollback_to_snapshot", "snapshot_id => " + firstSnapshot);
    output.delete();
  }

  @Override
  public Optional<Folder> output() {
    return Optional.of(output);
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
    return spark.table(name);
  }

  @Override
  public String file() {
    return "_file";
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
        "CALL %s.system.%s(table => '%s', %s)".formatted(CATALOG, procedure, name, arguments));
  }
}
