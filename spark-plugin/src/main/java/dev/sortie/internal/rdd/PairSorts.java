package dev.sortie.internal.rdd;

import dev.sortie.internal.compat.FallbackPolicy;
import dev.sortie.internal.compat.Feature;
import dev.sortie.internal.compat.ShuffleManagers;
import dev.sortie.internal.config.Setting;
import java.util.Comparator;
import java.util.Optional;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.sql.internal.SQLConf;
import scala.Tuple2;

/** Gives the sort of a pair RDD to Sortie, or to Spark where Sortie is off or cannot run. */
public final class PairSorts<K, V> {
  private static final FallbackPolicy FALLBACKS = new FallbackPolicy();

  private final JavaPairRDD<K, V> pairs;
  private final KeyType keyType;
  private final SQLConf settings = new SQLConf();

  public PairSorts(JavaPairRDD<K, V> pairs, Class<K> keyClass) {
    this.pairs = pairs;
    keyType = KeyType.of(keyClass);
    for (Tuple2<String, String> entry : pairs.context().conf().getAllWithPrefix(Setting.PREFIX)) {
      settings.setConfString(Setting.PREFIX + entry._1(), entry._2());
    }
  }

  public JavaPairRDD<K, V> byRanges(boolean ascending, int partitions) {
    if (partitions < 0) {
      throw new IllegalArgumentException("partitions cannot be negative, but is " + partitions);
    }
    return isTaken()
        ? new ShuffledPairSort<>(pairs, keyType, settings).byRanges(ascending, partitions)
        : pairs.sortByKey(order(), ascending, partitions);
  }

  public JavaPairRDD<K, V> within(Partitioner partitioner) {
    if (partitioner instanceof HashPartitioner && keyType == KeyType.of(byte[].class)) {
      throw new IllegalArgumentException(
          "A HashPartitioner cannot place byte[] keys, since equal arrays hash differently");
    }
    return isTaken()
        ? new ShuffledPairSort<>(pairs, keyType, settings).within(partitioner)
        : pairs.repartitionAndSortWithinPartitions(partitioner, order());
  }

  @SuppressWarnings("unchecked")
  private Comparator<K> order() {
    return (Comparator<K>) keyType;
  }

  private boolean isTaken() {
    if (!Setting.ENABLED.valueIn(settings)) {
      return false;
    }
    Optional<String> refusal = Feature.RDD.refusal().or(ShuffleManagers::refusal);
    refusal.ifPresent(why -> FALLBACKS.leaveSort(settings, why));
    return refusal.isEmpty();
  }
}
