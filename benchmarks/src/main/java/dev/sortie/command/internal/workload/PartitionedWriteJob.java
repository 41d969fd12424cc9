package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Datasets;
import dev.sortie.command.internal.spark.Folder;
import dev.sortie.command.internal.spark.OrderKey;
import dev.sortie.command.internal.verify.Digest;
import dev.sortie.command.internal.verify.PlanRecorder;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.verify.WrittenFiles;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A Parquet write with a folder for each value of a column, by which Spark sorts each task's rows.
 * Its floor is the unpartitioned copy, which no sort can reach, since it writes fewer files.
 */
record PartitionedWriteJob(Dataset<Row> input, String column, Folder scratch)
    implements PortableJob {
  @Override
  public Optional<Folder> parquetOutput() {
    return Optional.of(scratch);
  }

  @Override
  public void reset() {
    scratch.delete();
  }

  @Override
  public void runFloor() {
    input.write().parquet(scratch.toString());
  }

  @Override
  public void run() {
    input.write().partitionBy(column).parquet(scratch.toString());
  }

  @Override
  public void verify(Side side) {
    SparkSession spark = input.sparkSession();
    List<SparkPlan> plans = PlanRecorder.record(spark, this::run);
    side.checkRan(plans, true);
    side.checkWrote(spark, plans, WrittenFiles.in(scratch));
    checkOutput(scratch, side);
  }

  @Override
  public String[] inputFiles() {
    return input.inputFiles();
  }

  @Override
  public List<OrderKey> totalOrder() {
    return List.of();
  }

  @Override
  public void checkOutput(Folder output, Side writer) {
    SparkSession spark = input.sparkSession();
    Side.STOCK.select(spark);
    // The column is read from the folders' names, so a row in the wrong one changes the checksum.
    Dataset<Row> written = Datasets.reader(spark).schema(input.schema()).parquet(output.toString());
    digest(written).check(digest(input), false, writer.title);
  }

  private Digest digest(Dataset<Row> rows) {
    return Digest.of(rows, List.of(), Digest.allColumns(input));
  }
}
