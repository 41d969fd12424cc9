package dev.sortie.command.internal;

import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;

/** The benchmarks' Parquet inputs, two files a core, written once to any Hadoop file system. */
final class GeneratedData {
  static final int RECORD_BYTES = 96;

  private final SparkSession spark;
  private final Path directory;
  private final long longsRows;
  private final double scale;
  private final int files;

  GeneratedData(SparkSession spark, String directory, long longsRows, double scale) {
    this.spark = spark;
    this.directory = new Path(directory);
    this.longsRows = longsRows;
    this.scale = scale;
    this.files = 2 * spark.sparkContext().defaultParallelism();
  }

  Dataset<Row> longs() {
    return readOrGenerate(
        new Path(directory, "longs-" + longsRows + "-rows-" + files + "-files"),
        () -> spark.range(0, longsRows, 1, files).selectExpr("xxhash64(id) k", "id v").write());
  }

  /** Rows of random longs that no codec shrinks, in row groups that a small heap can read. */
  Dataset<Row> records() {
    String[] columns = new String[RECORD_BYTES / Long.BYTES];
    Arrays.setAll(columns, i -> "xxhash64(id, " + i + ") " + (i == 0 ? "k" : "v" + i));
    return readOrGenerate(
        new Path(directory, "records-" + longsRows + "-rows-" + files + "-files"),
        () ->
            spark
                .range(0, longsRows, 1, files)
                .selectExpr(columns)
                .write()
                .option("parquet.block.size", 8 << 20));
  }

  Dataset<Row> lineitem() {
    return readOrGenerate(
        lineitemPath(),
        () -> {
          shipGenerator();
          return Tpch.table(spark, "lineitem", scale, files).write();
        });
  }

  /** Starts the one serial step of making lineitem, so that it overlaps other untimed work. */
  void prepareLineitem() {
    if (spark.sparkContext().isLocal() && !isComplete(lineitemPath())) {
      Thread thread = new Thread(() -> Tpch.text(scale), "tpch-text");
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** Where this application may write results. */
  String output() {
    return new Path(directory, "output-" + spark.sparkContext().applicationId()).toString();
  }

  void deleteOutput() {
    try {
      fileSystem().delete(new Path(output()), true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Path lineitemPath() {
    return new Path(directory, "lineitem-scale-" + scale + "-" + files + "-files");
  }

  private Dataset<Row> readOrGenerate(Path path, Supplier<DataFrameWriter<Row>> writer) {
    if (!isComplete(path)) {
      System.err.println("Generating " + path);
      writer.get().mode(SaveMode.Overwrite).parquet(path.toString());
    }
    return UserFile.reader(spark).parquet(path.toString());
  }

  /** The generator's jars lie beside the application's, where spark-submit does not look. */
  private void shipGenerator() {
    if (!spark.sparkContext().isLocal()) {
      for (Class<?> type : List.of(TpchTable.class, com.google.common.base.Suppliers.class)) {
        spark
            .sparkContext()
            .addJar(type.getProtectionDomain().getCodeSource().getLocation().toString());
      }
    }
  }

  private boolean isComplete(Path path) {
    try {
      return fileSystem().exists(new Path(path, "_SUCCESS"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private FileSystem fileSystem() throws IOException {
    return directory.getFileSystem(spark.sparkContext().hadoopConfiguration());
  }
}
