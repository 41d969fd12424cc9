package dev.sortie.internal.ranking;

import dev.sortie.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.RDD;
import scala.Tuple2;

/**
 * Tells each partition the sum of the earlier ones' counts. They travel by shuffles, and not
 * through the driver, so that Spark counts again whenever it rolls back what was counted.
 */
final class PrefixSums {
  private PrefixSums() {}

  /** From one count in each partition, to one pair of its index and sum. */
  static RDD<Tuple2<Integer, Long>> of(RDD<Long> counts) {
    RDD<Tuple2<Integer, Long>> numbered =
        Scala.mapPartitions(
            counts, Tuple2.class, (index, one) -> one.map(count -> new Tuple2<>(index, count)));
    return JavaPairRDD.fromJavaRDD(numbered.toJavaRDD())
        .repartitionAndSortWithinPartitions(new HashPartitioner(1))
        .mapPartitionsToPair(
            inOrder -> {
              List<Tuple2<Integer, Long>> sums = new ArrayList<>();
              for (long sum = 0; inOrder.hasNext(); ) {
                Tuple2<Integer, Long> count = inOrder.next();
                sums.add(new Tuple2<>(count._1(), sum));
                sum += count._2();
              }
              return sums.iterator();
            })
        // An Integer is its own hash.
        .partitionBy(new HashPartitioner(counts.getNumPartitions()))
        .rdd();
  }
}
