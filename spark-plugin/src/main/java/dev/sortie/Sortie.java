package dev.sortie;

import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.executor.ExecutorState;
import dev.sortie.internal.explain.Explanation;
import dev.sortie.internal.rdd.PairSorts;
import java.util.function.Supplier;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;

/**
 * Sorts pair RDDs, and says what Sortie does.
 *
 * <p>An RDD's keys are of one class: {@code Byte}, {@code Short}, {@code Integer}, {@code Long},
 * {@code Float}, {@code Double}, {@code String} or {@code byte[]}, and never null. They follow
 * their natural order: strings by UTF-16 unit, -0.0 before 0.0, NaN last, and byte arrays unsigned.
 * Ties keep their input order. Values need not be registered or {@code Serializable}, and their
 * hooks, such as {@code readObject}, run if Spark's would run them.
 */
public final class Sortie {
  private Sortie() {}

  /** Sorts by ascending key, into at most as many partitions as the input has. */
  public static <K, V> JavaPairRDD<K, V> sortByKey(JavaPairRDD<K, V> pairs, Class<K> keyClass) {
    return sortByKey(pairs, keyClass, true, pairs.getNumPartitions());
  }

  /**
   * Sorts by key into at most so many partitions. Like Spark's, this at once runs a job that
   * samples the keys.
   */
  public static <K, V> JavaPairRDD<K, V> sortByKey(
      JavaPairRDD<K, V> pairs, Class<K> keyClass, boolean ascending, int partitions) {
    return new PairSorts<>(pairs, keyClass).byRanges(ascending, partitions);
  }

  /** Sends each pair where the partitioner says, and sorts each partition by ascending key. */
  public static <K, V> JavaPairRDD<K, V> repartitionAndSortWithinPartitions(
      JavaPairRDD<K, V> pairs, Class<K> keyClass, Partitioner partitioner) {
    return new PairSorts<>(pairs, keyClass).within(partitioner);
  }

  /**
   * Gives a line for each sort, top-k, ranking and range exchange in a query's plan, saying whether
   * Sortie takes it, and if not, why. It names what it cannot look into, such as an RDD or a
   * command that plans its own queries, and gives "No sorts." only if there is none. It plans the
   * query and does not run it. For a statement that writes, pass the result of {@code
   * spark.sql("EXPLAIN INSERT ...")}.
   */
  public static String explain(Dataset<?> query) {
    return explain(Feature.EXPLAIN, () -> Explanation.of(query));
  }

  /** The same for a write, such as {@code df.write().partitionBy("day")}. Nothing is written. */
  public static String explain(DataFrameWriter<?> write) {
    return explain(Feature.EXPLAIN_WRITER, () -> Explanation.of(write));
  }

  /**
   * The same for {@code df.writeTo("db.events")}: for an append if the table exists and the writer
   * has no provider, partitioning or table properties, and otherwise for making the table.
   */
  public static String explain(CreateTableWriter<?> write) {
    return explain(Feature.EXPLAIN_TABLE_WRITER, () -> Explanation.of(write));
  }

  private static String explain(Feature part, Supplier<String> lines) {
    return Feature.SORT
        .refusal()
        .map(why -> "Every sort is left to Spark, because " + why)
        .or(() -> part.refusal().map(why -> "Sortie cannot explain this, because " + why))
        .orElseGet(lines);
  }

  /**
   * Names the back end of the executor that calls this, and says why it is that one. Call it inside
   * a task, or anywhere in local mode.
   */
  public static String backend() {
    return ExecutorState.get().describeBackend();
  }
}
