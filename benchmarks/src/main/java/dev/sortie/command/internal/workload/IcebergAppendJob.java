package dev.sortie.command.internal.workload;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;

/**
 * Appends events to an empty Iceberg table that is partitioned by day, and ordered. Its floor is
 * the append in no order, with no shuffle.
 */
final class IcebergAppendJob implements Job {
  private final SparkSession spark;
  private final QueryJob sort;
  private final String table;
  private final Folder output;

  IcebergAppendJob(Dataset<Row> events, List<OrderKey> keys, Folder warehouse) {
    spark = events.sparkSession();
    sort = QueryJob.withinPartitions(events, keys);
    table = IcebergTable.declare(spark, warehouse, "appended");
    output = warehouse.child("appended-files");
  }

  @Override
  public Optional<Folder> parquetOutput() {
    return Optional.of(output);
  }

  @Override
  public void reset() {
    spark.sql("DROP TABLE IF EXISTS " + table);
    output.delete();
    spark.sql(
        "CREATE TABLE %s (%s) USING iceberg PARTITIONED BY (days(ts)) TBLPROPERTIES ('%s' = '%s')"
            .formatted(table, sort.input().schema().toDDL(), IcebergTable.DATA_PATH, output));
    String keys = sort.keys().stream().map(OrderKey::name).collect(joining(", "));
    spark.sql("ALTER TABLE " + table + " WRITE ORDERED BY " + keys);
  }

  @Override
  public void runFloor() {
    append(Map.of("use-table-distribution-and-ordering", "false", "fanout-enabled", "true"));
  }

  @Override
  public void run() {
    append(Map.of());
  }

  private void append(Map<String, String> options) {
    try {
      sort.input().writeTo(table).options(options).append();
    } catch (NoSuchTableException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void verify(Side side) {
    side.runChecked(spark, this::run, parquetOutput());
    IcebergTable.check(table, sort, side);
  }
}
