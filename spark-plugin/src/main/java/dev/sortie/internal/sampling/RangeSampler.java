package dev.sortie.internal.sampling;

import dev.sortie.internal.exchange.PartitionSummary;
import dev.sortie.internal.exchange.PartitionSummary.Summarizer;
import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.OperatorInput;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.RangePartitioner$;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;
import scala.Tuple2;

/** Picks the bounds of range partitions from a random sample of the keys. */
public final class RangeSampler implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final long MAX_SAMPLE_ROWS = 1_000_000;

  /** Input partitions up to this many times the mean size need no second look. */
  private static final int OVERSAMPLING = 3;

  /** Runs a job that samples some of the input's partitions, and gives their samples in order. */
  public interface SampleJob {
    List<byte[]> run(Summarizer sampler, int[] sources);
  }

  private final List<SortOrder> order;
  private final RowLayout keyLayout;

  public RangeSampler(List<SortOrder> order) {
    this.order = order;
    List<Attribute> columns = new ArrayList<>();
    List<SortOrder> byColumn = new ArrayList<>();
    for (SortOrder key : order) {
      Attribute column =
          DataTypeUtils.toAttribute(new StructField("key", key.dataType(), true, Metadata.empty()));
      columns.add(column);
      byColumn.add(RowLayout.withValue(key, column));
    }
    keyLayout = new RowLayout(columns, byColumn, order.size());
  }

  /** The routing for rows of these columns. */
  public Routing.ByRange routing(List<Attribute> columns, List<UnsafeRow> bounds) {
    return new Routing.ByRange(
        RowLayout.ofRanges(columns, order, bounds), keyLayout, bounds, false);
  }

  /**
   * Runs a job over rows or columnar batches of these columns.
   *
   * @return distinct bounds, which are fewer than asked for if the keys have few values
   */
  public List<UnsafeRow> bounds(
      OperatorInput input, List<Attribute> columns, int partitions, int samplesPerPartition) {
    int sources = input.partitions();
    if (sources == 0) {
      return List.of();
    }
    Summarizer firstLook = firstLook(columns, sources, partitions, samplesPerPartition);
    List<byte[]> samples = over(input).run(firstLook, IntStream.range(0, sources).toArray());
    return bounds(samples, over(input), columns, partitions, samplesPerPartition);
  }

  /** Takes the same number of keys from each of so many input partitions. */
  public Summarizer firstLook(
      List<Attribute> columns, int sources, int partitions, int samplesPerPartition) {
    long wanted = wanted(partitions, samplesPerPartition);
    int keys = (int) Math.max(1, (OVERSAMPLING * wanted + sources - 1) / sources);
    long budget = SampleSize.driverBudget();
    var size = new SampleSize(keys, budget / sources, budget);
    return source -> reservoir(columns, source, size);
  }

  /** Given the {@link #firstLook} at each input partition, it samples again only the large ones. */
  public List<UnsafeRow> bounds(
      List<byte[]> firstLooks,
      SampleJob secondLook,
      List<Attribute> columns,
      int partitions,
      int samplesPerPartition) {
    Sample[] samples = firstLooks.stream().map(this::parse).toArray(Sample[]::new);
    long rows = Arrays.stream(samples).mapToLong(Sample::rows).sum();
    long budget = SampleSize.driverBudget();
    double keyBytes =
        Arrays.stream(samples)
            .flatMap(each -> each.keys().stream())
            .mapToInt(UnsafeRow::getSizeInBytes)
            .average()
            .orElse((double) budget);
    double keys =
        Math.min(
            (double) wanted(partitions, samplesPerPartition),
            (double) budget / OVERSAMPLING / keyBytes);
    SampleSize[] sizes = new SampleSize[samples.length];
    for (int i = 0; i < sizes.length; i++) {
      double share = (double) samples[i].rows() / Math.max(1, rows);
      int size = (int) Math.min(samples[i].rows(), (long) Math.ceil(share * keys));
      sizes[i] = new SampleSize(size, (long) (share * (double) budget), budget);
    }
    int[] larger =
        IntStream.range(0, samples.length)
            .filter(i -> sizes[i].keys() > Math.max(1, samples[i].keys().size()))
            .filter(i -> sizes[i].bytes() > budget / samples.length)
            .toArray();
    if (larger.length > 0) {
      List<byte[]> again =
          secondLook.run(source -> reservoir(columns, source, sizes[source]), larger);
      for (int i = 0; i < larger.length; i++) {
        samples[larger[i]] = parse(again.get(i));
      }
    }
    return quantiles(samples, partitions);
  }

  private static long wanted(int partitions, int samplesPerPartition) {
    return Math.min(MAX_SAMPLE_ROWS, (long) samplesPerPartition * partitions);
  }

  private Sample parse(byte[] sample) {
    return Sample.fromBytes(sample, order.size());
  }

  /** Samples travel as plain bytes, which every serializer takes with nothing to register. */
  static SampleJob over(OperatorInput input) {
    return (sampler, sources) ->
        Scala.collect(
            input.mapPartitions(
                byte[].class,
                (source, items) -> {
                  PartitionSummary sample = sampler.open(source);
                  items.feedAll(sample);
                  return Scala.iterator(List.of(sample.toBytes()));
                }),
            IntStream.of(sources));
  }

  private Reservoir reservoir(List<Attribute> columns, int source, SampleSize size) {
    List<Expression> keys = order.stream().map(SortOrder::child).toList();
    UnsafeProjection toKeys = UnsafeProjection.create(Scala.seq(keys), Scala.seq(columns));
    toKeys.initialize(source);
    return new Reservoir(size, toKeys, keyLayout.sparkOrdering(), source);
  }

  /** Spark's own choice, from keys that each stand for so many rows. */
  private List<UnsafeRow> quantiles(Sample[] samples, int partitions) {
    List<Tuple2<InternalRow, Object>> weighted = new ArrayList<>();
    for (Sample sample : samples) {
      Float rows = (float) sample.rows() / Math.max(1, sample.keys().size());
      sample.keys().forEach(key -> weighted.add(new Tuple2<>(key, rows)));
    }
    Object bounds =
        RangePartitioner$.MODULE$.determineBounds(
            Scala.arrayBuffer(weighted),
            Math.min(partitions, weighted.size()),
            keyLayout.sparkOrdering(),
            Scala.tag(InternalRow.class));
    return Stream.of((InternalRow[]) bounds).map(key -> ((UnsafeRow) key).copy()).toList();
  }
}
