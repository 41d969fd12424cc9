package dev.sortie.command.internal.spark;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLClassLoader;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.util.DependencyUtils;
import org.apache.spark.util.Utils;

/** Large jars that only some runs need. Spark fetches and caches them, as for --packages. */
public enum Library {
  ICEBERG(
      "org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0",
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"),
  DELTA(
      "io.delta:delta-spark_4.1_2.13:4.4.1,io.delta:delta-storage:4.4.1",
      "io.delta.sql.DeltaSparkSessionExtension"),
  COMET("org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0", "org.apache.spark.CometPlugin"),
  DUCKDB("org.duckdb:duckdb_jdbc:2.0.0.1", "org.duckdb.DuckDBDriver");

  public final String coordinates;
  public final String entryClass;

  Library(String coordinates, String entryClass) {
    this.coordinates = coordinates;
    this.entryClass = entryClass;
  }

  /** Whether the user has brought it, with --jars or --packages. */
  public boolean isPresent() {
    return Utils.classIsLoadable(entryClass);
  }

  /** Adds a table format to a Spark that this thread is about to start. */
  public void install(SparkConf conf) {
    if (!isPresent()) {
      List<File> jars = fetchJars();
      Thread.currentThread().setContextClassLoader(loader(jars.toArray(File[]::new)));
      jars.forEach(jar -> append(conf, "spark.jars", jar.toURI().toString()));
    }
    append(conf, "spark.sql.extensions", entryClass);
    if (this == DELTA) {
      conf.setIfMissing(
          "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
    }
  }

  private static void append(SparkConf conf, String key, String item) {
    String list = conf.get(key, "");
    if (!list.contains(item)) {
      conf.set(key, list.isBlank() ? item : list + "," + item);
    }
  }

  public File fetch() {
    return fetchJars().get(0);
  }

  private List<File> fetchJars() {
    System.err.println("Fetching " + coordinates + ", unless it is cached");
    return Stream.of(coordinates.split(","))
        .map(each -> URI.create("ivy://" + each + "?transitive=false"))
        .map(artifact -> new File(DependencyUtils.resolveMavenDependencies(artifact).head()))
        .toList();
  }

  /** A class loader that sees the jars, and all that this thread does. */
  public static ClassLoader loader(File... jars) {
    try {
      return new URLClassLoader(
          FileUtils.toURLs(jars), Thread.currentThread().getContextClassLoader());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
