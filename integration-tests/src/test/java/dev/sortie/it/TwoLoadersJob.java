package dev.sortie.it;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import org.apache.spark.sql.SparkSession;

/**
 * Runs two Sparks in turn, each with its own copy of Sortie's classes, as a notebook server does.
 */
public final class TwoLoadersJob {
  private TwoLoadersJob() {}

  public static void main(String[] args) throws IOException {
    URL[] jar = {Path.of(args[0]).toUri().toURL()};
    ClassLoader parent = Thread.currentThread().getContextClassLoader();
    try (URLClassLoader first = new URLClassLoader(jar, parent);
        URLClassLoader second = new URLClassLoader(jar, parent)) {
      sortWith(first);
      sortWith(second);
    }
  }

  private static void sortWith(ClassLoader loader) throws IOException {
    Thread.currentThread().setContextClassLoader(loader);
    try (SparkSession spark =
        SparkSession.builder().config("spark.plugins", "dev.sortie.SortiePlugin").getOrCreate()) {
      new Oracle(spark)
          .assertSame("SELECT id FROM range(5000) ORDER BY -id", Oracle.SORT, Oracle.EXCHANGE);
    }
  }
}
