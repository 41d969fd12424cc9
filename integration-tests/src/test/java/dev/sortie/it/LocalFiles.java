package dev.sortie.it;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import scala.jdk.javaapi.CollectionConverters;

/** The files in the local directories of this JVM's Spark. */
final class LocalFiles {
  private LocalFiles() {}

  static List<File> shuffleData(int shuffleId) {
    return all()
        .filter(file -> file.getName().matches("shuffle_" + shuffleId + "_.*\\.data"))
        .toList();
  }

  /** Spark keeps finished shuffle files until their query is collected. The rest are spills. */
  static List<File> spills() {
    return all().filter(file -> !file.getName().startsWith("shuffle_")).toList();
  }

  static Stream<File> all() {
    return CollectionConverters.asJava(
        SparkEnv.get().blockManager().diskBlockManager().getAllFiles())
        .stream();
  }
}
