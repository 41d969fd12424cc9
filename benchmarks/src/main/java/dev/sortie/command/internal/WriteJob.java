package dev.sortie.command.internal;

import java.net.URI;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** A total sort that is written to Parquet. Its floor is the plain copy. */
final class WriteJob implements Job {
  private final Dataset<Row> input;
  private final List<SortKey> keys;
  private final String output;
  private final SortJob sort;

  WriteJob(Dataset<Row> input, List<SortKey> keys, String output) {
    this.input = input;
    this.keys = keys;
    this.output = output;
    this.sort = SortJob.orderBy(input, keys);
  }

  @Override
  public void runFloor() {
    input.write().mode(SaveMode.Overwrite).parquet(output);
  }

  @Override
  public void run() {
    input.orderBy(SortKey.orders(keys)).write().mode(SaveMode.Overwrite).parquet(output);
  }

  @Override
  public void verify(Side side) {
    SparkSession spark = input.sparkSession();
    PlanRecorder.record(spark, this::run).forEach(side::checkRan);
    DataFrameReader reader = UserFile.reader(spark).schema(input.schema());
    // Spark reads a folder's files by size. A union reads them by name, which is partition order.
    Dataset<Row> written =
        Stream.of(reader.parquet(output).inputFiles())
            .sorted()
            .map(file -> reader.parquet(new Path(URI.create(file)).toString()))
            .reduce((a, b) -> a.union(b))
            .orElseThrow(() -> new Failure(side.title + " wrote no files"));
    sort.check(written, side);
  }
}
