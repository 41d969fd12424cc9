package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Folder;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A Delta table, rewritten by {@code OPTIMIZE}. */
final class DeltaTable implements RewrittenTable {
  private final SparkSession spark;
  private final String path;
  private final String table;

  DeltaTable(Dataset<Row> input, Folder folder, int filesPerCore) {
    spark = input.sparkSession();
    path = folder.toString();
    table = "delta.`" + path.replace("`", "``") + "`";
    System.err.println("Making the Delta table");
    // Delta would read this table's short log in 50 tasks.
    int cores = spark.sparkContext().defaultParallelism();
    spark.conf().set("spark.databricks.delta.snapshotPartitions", cores);
    folder.delete();
    input.write().format("delta").save(path);
    // As for Iceberg, the default of 1 GB would leave a small table to one core.
    long bytes = spark.sql("DESCRIBE DETAIL " + table).select("sizeInBytes").first().getLong(0);
    spark
        .conf()
        .set(
            "spark.databricks.delta.optimize.maxFileSize",
            Math.min(1 << 30, bytes / filesPerCore / cores));
  }

  @Override
  public void restore() {
    spark.sql("RESTORE TABLE " + table + " TO VERSION AS OF 0");
    // Delta reads its log again for the first query after a change, which is not to be the job.
    var unused = rows().inputFiles();
  }

  @Override
  public void copy() {
    rows().write().format("delta").mode("overwrite").save(path);
  }

  @Override
  public void zOrder(List<String> columns) {
    spark.sql("OPTIMIZE " + table + " ZORDER BY (" + String.join(", ", columns) + ")");
  }

  @Override
  public Dataset<Row> rows() {
    return spark.read().format("delta").load(path);
  }

  @Override
  public String file() {
    return "_metadata.file_path";
  }
}
