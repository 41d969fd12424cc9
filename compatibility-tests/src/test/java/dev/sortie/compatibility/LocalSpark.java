package dev.sortie.compatibility;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.ShutdownHookManager;

/** Starts whichever Spark is on the class path, with the plugin. */
final class LocalSpark {
  private static SparkSession shared;

  private LocalSpark() {}

  /** A new session of this JVM's one Spark, which takes only the classes that Kryo knows. */
  static SparkSession underStrictKryo() {
    if (shared == null) {
      shared =
          start(
              new SparkConf()
                  .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
                  .set("spark.kryo.registrationRequired", "true")
                  // Or a collection could delete a shuffle's files, or free memory, mid-test.
                  .set("spark.cleaner.referenceTracking", "false")
                  .set("spark.sortie.maxRunRows", "500")
                  .set("spark.sortie.onFallback", "fail"));
    }
    SparkSession session = shared.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  static SparkSession start(SparkConf conf) {
    conf.setMaster("local[2]")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.sql.warehouse.dir", temporaryFolder().toString())
        .set("spark.sql.artifact.isolation.enabled", "false")
        .set("spark.sql.ansi.enabled", "true")
        .set("spark.sql.codegen.cache.maxEntries", "2000")
        .set("spark.sql.session.timeZone", "UTC")
        .set("spark.sql.shuffle.partitions", "4")
        .set("spark.unsafe.exceptionOnMemoryLeak", "true")
        .set("spark.plugins", "dev.sortie.SortiePlugin");
    return SparkSession.builder().config(conf).getOrCreate();
  }

  /** A folder that lasts as long as the JVM. */
  static Path temporaryFolder() {
    try {
      Path folder = Files.createTempDirectory("sortie-test");
      ShutdownHookManager.registerShutdownDeleteDir(folder.toFile());
      return folder;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sortie's warnings in this JVM that have the given text. */
  static List<String> warnings(String containing) throws IOException {
    return Files.readAllLines(Path.of("target/warnings.log")).stream()
        .filter(line -> line.contains(containing))
        .toList();
  }

  static boolean isAtLeast(SparkSession spark, String version) {
    return Double.parseDouble(spark.version().substring(0, 3)) >= Double.parseDouble(version);
  }
}
