package dev.sortie.command.internal.workload;

import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Iceberg's sorted rewrite of a table's data files. Its floor is the bin-pack rewrite. */
final class IcebergJob implements Job {
  private final SparkSession spark;
  private final QueryJob sort;
  private final IcebergTable table;

  /** All jobs are made before the first runs, so each needs a table of its own. */
  IcebergJob(Dataset<Row> input, List<OrderKey> keys, Folder warehouse, String tableName) {
    spark = input.sparkSession();
    sort = QueryJob.orderBy(input, keys);
    table = new IcebergTable(input, warehouse, tableName, 2);
  }

  @Override
  public Optional<Folder> parquetOutput() {
    return table.output();
  }

  @Override
  public void reset() {
    table.restore();
  }

  @Override
  public void runFloor() {
    table.copy();
  }

  @Override
  public void run() {
    table.sort(sort.keys().stream().map(OrderKey::name).collect(joining(", ")));
  }

  @Override
  public void verify(Side side) {
    side.runChecked(spark, this::run, parquetOutput());
    IcebergTable.check(table.name, sort, side);
  }
}
