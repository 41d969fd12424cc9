package dev.sortie.it;

import java.io.File;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import scala.jdk.javaapi.CollectionConverters;

/** The files in the local directories of this JVM's Spark. */
final class LocalFiles {
  private LocalFiles() {}

  /** The files of the query's exchange. Spark deletes them once its plan is unreachable. */
  static List<File> shuffleData(Answer query) {
    int shuffleId = ((ShuffleExchangeLike) query.nodes(Oracle.EXCHANGE).get(0)).shuffleId();
    return all()
        .filter(file -> file.getName().matches("shuffle_" + shuffleId + "_.*\\.data"))
        .toList();
  }

  /** Spark keeps shuffles and broadcasts until their query is collected. The rest are spills. */
  static List<File> spills() {
    return all().filter(file -> !file.getName().matches("(shuffle|broadcast)_.*")).toList();
  }

  private static Stream<File> all() {
    return CollectionConverters.asJava(
        SparkEnv.get().blockManager().diskBlockManager().getAllFiles())
        .stream();
  }
}
