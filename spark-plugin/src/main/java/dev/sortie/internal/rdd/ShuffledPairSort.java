package dev.sortie.internal.rdd;

import dev.sortie.internal.compat.Shuffles.RowChecksums;
import dev.sortie.internal.exchange.BlockShuffle;
import dev.sortie.internal.exchange.ExchangeOutputRdd;
import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RangeBounds;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.sampling.RangeSampler;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;
import scala.Tuple2;
import scala.collection.Iterator;

/** Sends a pair RDD through the exchange and the sort that SQL uses. */
final class ShuffledPairSort<K, V> {
  private static final int SAMPLES_PER_PARTITION = 100;

  private final JavaPairRDD<K, V> pairs;
  private final KeyType keyType;
  private final OperatorSetup setup;

  ShuffledPairSort(JavaPairRDD<K, V> pairs, KeyType keyType, SQLConf settings) {
    this.pairs = pairs;
    this.keyType = keyType;
    SparkContext context = pairs.context();
    var shuffleMetrics =
        Scala.union(
            SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context),
            SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(context));
    setup = OperatorSetup.of(settings, OperatorSetup.withMetrics(context, shuffleMetrics));
  }

  JavaPairRDD<K, V> byRanges(boolean ascending, int partitions) {
    PairRows codec = new PairRows(keyType, null);
    List<Attribute> columns = codec.newColumns();
    Attribute key = columns.get(PairRows.KEY);
    RangeSampler sampler = new RangeSampler(order(key, ascending));
    List<UnsafeRow> bounds =
        partitions <= 1
            ? List.of()
            : sampler.bounds(
                OperatorInput.ofRows(
                    Scala.mapPartitions(
                        pairs.rdd(), InternalRow.class, (i, some) -> codec.keys(some))),
                List.of(key),
                partitions,
                SAMPLES_PER_PARTITION);
    Comparator<Object> keyOrder = ascending ? keyType : keyType.reversed();
    return sorted(
        codec,
        sampler.routing(columns, bounds),
        new RowLayout(columns, order(key, ascending), 1),
        new RangeBounds<>(bounds.stream().map(keyType::read).toArray(), keyOrder));
  }

  JavaPairRDD<K, V> within(Partitioner partitioner) {
    PairRows codec = new PairRows(keyType, partitioner);
    List<Attribute> columns = codec.newColumns();
    RowLayout byPartition = new RowLayout(columns, order(columns.get(PairRows.PARTITION), true), 1);
    return sorted(
        codec,
        new Routing.ById(byPartition, partitioner.numPartitions()),
        new RowLayout(columns, order(columns.get(PairRows.KEY), true), 1),
        partitioner);
  }

  private static List<SortOrder> order(Attribute column, boolean ascending) {
    return List.of(
        new SortOrder(
            column,
            ascending ? Ascending$.MODULE$ : Descending$.MODULE$,
            NullsFirst$.MODULE$,
            Scala.seq(List.of())));
  }

  private JavaPairRDD<K, V> sorted(
      PairRows codec, Routing routing, RowLayout layout, Partitioner partitioner) {
    RDD<InternalRow> rows =
        Scala.mapPartitions(pairs.rdd(), InternalRow.class, (index, some) -> codec.rows(some));
    ExchangeOutputRdd exchange =
        new BlockShuffle(OperatorInput.ofRows(rows), routing, setup, RowChecksums.NONE).read();
    PartitionSorter sort = new PartitionSorter(SortSpec.ofAllRows(layout, setup));
    return new JavaPairRDD<>(
        new SortiePairs<>(sort.ofBlocks(exchange.blocks(), exchange.ranges()), codec, partitioner),
        pairs.kClassTag(),
        pairs.vClassTag());
  }

  /** Sorted rows as pairs again, with the partitioner that placed them. */
  private static final class SortiePairs<K, V> extends RDD<Tuple2<K, V>> {
    private static final long serialVersionUID = 1L;

    private final PairRows codec;
    private final Partitioner placedBy;

    SortiePairs(RDD<InternalRow> rows, PairRows codec, Partitioner placedBy) {
      super(rows, Scala.tag(Tuple2.class));
      this.codec = codec;
      this.placedBy = placedBy;
    }

    private RDD<InternalRow> rows() {
      return firstParent(Scala.tag(InternalRow.class));
    }

    @Override
    public Option<Partitioner> partitioner() {
      return Option.apply(placedBy);
    }

    @Override
    public Partition[] getPartitions() {
      return rows().partitions();
    }

    @Override
    public Iterator<Tuple2<K, V>> compute(Partition partition, TaskContext task) {
      return codec.pairs(rows().iterator(partition, task));
    }
  }
}
