package dev.sortie.it;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.ShutdownHookManager;

/** This JVM's Spark, with the plugin. It restarts when a test needs other start-up settings. */
final class EmbeddedSpark {
  private static final AtomicInteger SESSIONS = new AtomicInteger();

  private static SparkSession root;
  private static Map<String, String> rootSettings;

  private EmbeddedSpark() {}

  /** A session with its own settings, views and database, active on the calling thread. */
  static synchronized SparkSession newSession(Map<String, String> startUpSettings) {
    if (root == null || !startUpSettings.equals(rootSettings)) {
      stop();
      root = start(startUpSettings);
      rootSettings = startUpSettings;
    }
    SparkSession session = root.newSession();
    SparkSession.setActiveSession(session);
    String database = "test" + SESSIONS.incrementAndGet();
    session.sql("CREATE DATABASE " + database);
    session.catalog().setCurrentDatabase(database);
    return session;
  }

  static synchronized void stop() {
    if (root != null) {
      root.stop();
      root = null;
    }
  }

  private static SparkSession start(Map<String, String> settings) {
    Path folder = temporaryFolder();
    SparkConf conf =
        new SparkConf()
            .setMaster("local[*]")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.driver.bindAddress", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.local.dir", folder.resolve("local").toString())
            .set("spark.sql.warehouse.dir", folder.resolve("warehouse").toString())
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.sql.codegen.cache.maxEntries", "2000")
            .set("spark.sql.session.timeZone", "UTC")
            .set("spark.sql.shuffle.partitions", "4")
            .set("spark.sql.leafNodeDefaultParallelism", "2")
            .set("spark.sql.timeType.enabled", "true")
            .set("spark.unsafe.exceptionOnMemoryLeak", "true")
            .set("spark.plugins", "dev.sortie.SortiePlugin")
            .set("spark.sortie.onFallback", "fail");
    settings.forEach(conf::set);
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
}
