package dev.sortie.internal.transport;

import dev.sortie.internal.compat.ShuffleManagers;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO;

/** How a shuffle's bytes are written. */
public enum ShufflePath {
  /** By Sortie, once, with its own compression and checksum. */
  DIRECT,
  /**
   * By Spark's writer, with its codec and checksums, as push-based shuffle and other stores need.
   */
  PORTABLE,
  /** As the portable path, but by the writer and reader of another manager, such as Celeborn. */
  REMOTE;

  public static ShufflePath of(SparkConf conf) {
    if (!ShuffleManagers.isSparks()) {
      return REMOTE;
    }
    String local = LocalDiskShuffleDataIO.class.getName();
    return conf.getBoolean("spark.shuffle.push.enabled", false)
            || !conf.get("spark.shuffle.sort.io.plugin.class", local).strip().equals(local)
        ? PORTABLE
        : DIRECT;
  }
}
