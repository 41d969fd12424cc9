package dev.sortie.command.internal.spark;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** Gives a session settings, for its whole life or for one action. */
public final class SessionSettings {
  private SessionSettings() {}

  public static SparkSession start(Map<String, String> settings) {
    SparkConf conf = new SparkConf();
    settings.forEach(conf::set);
    return SparkSession.builder().config(conf).getOrCreate();
  }

  /** Only for Spark's own SQL settings. */
  public static <T> T with(SparkSession spark, Map<String, String> settings, Supplier<T> action) {
    Map<String, String> before = new HashMap<>();
    settings.keySet().forEach(key -> before.put(key, spark.conf().get(key)));
    settings.forEach(spark.conf()::set);
    try {
      return action.get();
    } finally {
      before.forEach(spark.conf()::set);
    }
  }
}
