package dev.sortie.compatibility.iceberg;

import dev.sortie.compatibility.parquet.TaskTally;
import dev.sortie.compatibility.parquet.WatchedFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileUtil;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;

/** A Spark with an Iceberg catalog, in which a task may fail once. */
final class Warehouse implements AutoCloseable {
  static final String WRITER = "spark.sortie.parquetWriter";
  static final String ENABLED = "spark.sortie.enabled";

  /** The tasks run in this JVM, and read their rows from here to save serializing them. */
  private static volatile List<InternalRow> currentRows = List.of();

  final SparkSession spark;
  final TaskTally tasks = new TaskTally();
  private final Path root;

  Warehouse(String backend) throws IOException {
    if (SparkSession.getDefaultSession().isDefined()) {
      throw new IllegalStateException("These tables need a Spark of their own, so they come first");
    }
    root = Files.createTempDirectory("sortie-iceberg");
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2,2]")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.driver.bindAddress", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.plugins", "dev.sortie.SortiePlugin")
            .set("spark.sortie.backend", backend)
            .set(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .set("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
            .set("spark.sql.catalog.ice.type", "hadoop")
            .set("spark.sql.catalog.ice.warehouse", "file:" + root)
            .set("spark.sql.warehouse.dir", root.resolve("spark").toString())
            .set("spark.hadoop.fs.file.impl", WatchedFileSystem.class.getName())
            .set("spark.hadoop.fs.file.impl.disable.cache", "true")
            .set("spark.unsafe.exceptionOnMemoryLeak", "true")
            .set("spark.buffer.pageSize", "64k")
            .set("spark.broadcast.compress", "false")
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.sql.codegen.cache.maxEntries", "2000")
            .set("spark.sql.ui.explainMode", "simple")
            .set("spark.sql.ui.retainedExecutions", "10")
            .set("spark.sql.session.timeZone", "UTC")
            .set("spark.sql.datetime.java8API.enabled", "true")
            .set("spark.sql.shuffle.partitions", "2")
            .set("spark.sql.adaptive.coalescePartitions.enabled", "false")
            // A sample of every row gives both tables the same ranges.
            .set("spark.sql.execution.rangeExchange.sampleSizePerPartition", "50000");
    spark = SparkSession.builder().config(conf).getOrCreate();
    spark.sparkContext().addSparkListener(tasks);
  }

  /** Through the catalog, since SQL cannot say that an element is required. */
  @SuppressWarnings("deprecation") // Every Spark has this form.
  void create(String table, StructType schema, Map<String, String> properties) throws Exception {
    ((TableCatalog) spark.sessionState().catalogManager().catalog("ice"))
        .createTable(
            Identifier.of(new String[] {"db"}, table), schema, new Transform[0], properties);
  }

  void drop(String table) {
    spark.sql("DROP TABLE IF EXISTS ice.db." + table);
  }

  /** Makes the rows a view, in two partitions. */
  @SuppressWarnings("unchecked") // By reflection, since the method's class differs between Sparks.
  void offer(String view, StructType schema, List<InternalRow> rows)
      throws ReflectiveOperationException {
    currentRows = rows;
    RDD<InternalRow> halves =
        JavaSparkContext.fromSparkContext(spark.sparkContext())
            .parallelize(List.of(0, 1), 2)
            .flatMap(Warehouse::half)
            .rdd();
    ((Dataset<Row>)
            spark
                .getClass()
                .getMethod("internalCreateDataFrame", RDD.class, StructType.class, boolean.class)
                .invoke(spark, halves, schema, false))
        .createOrReplaceTempView(view);
  }

  private static Iterator<InternalRow> half(int task) {
    List<InternalRow> rows = currentRows;
    return rows.subList(rows.size() * task / 2, rows.size() * (task + 1) / 2).iterator();
  }

  /** Runs a query with Sortie off. */
  List<Row> read(String query) {
    return withoutSortie(() -> spark.sql(query).collectAsList());
  }

  <T> T withoutSortie(Supplier<T> reader) {
    spark.conf().set(ENABLED, false);
    try {
      return reader.get();
    } finally {
      spark.conf().set(ENABLED, true);
    }
  }

  /** The Parquet files in a table's folder, whether or not it lists them. */
  Set<Path> filesOnDisk(String table) throws IOException {
    try (Stream<Path> all = Files.walk(root.resolve("db").resolve(table))) {
      return all.filter(file -> file.toString().endsWith(".parquet"))
          .collect(Collectors.toCollection(TreeSet::new));
    }
  }

  static Path pathOf(Row entry) {
    return Path.of(entry.<String>getAs("file_path").replaceFirst("^file:", ""));
  }

  static String icebergVersion() {
    try {
      return (String)
          Class.forName("org.apache.iceberg.IcebergBuild").getMethod("version").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  @Override
  public void close() {
    spark.stop();
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    FileUtil.fullyDelete(root.toFile());
  }
}
