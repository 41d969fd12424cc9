package dev.sortie.internal.sampling;

import dev.sortie.internal.exchange.Routing;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.rows.RowLayout;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BaseOrdering;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.StructField;

/** Picks the bounds of range partitions from a random sample of the keys. */
public final class RangeSampler implements Serializable {
  private static final long serialVersionUID = 1L;

  private static final long MAX_SAMPLE_ROWS = 1_000_000;

  /** Input partitions up to this many times the mean size need no second look. */
  private static final int OVERSAMPLING = 3;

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
      byColumn.add(
          new SortOrder(column, key.direction(), key.nullOrdering(), Scala.seq(List.of())));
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
    long wanted = Math.min(MAX_SAMPLE_ROWS, (long) samplesPerPartition * partitions);
    int[] sizes = new int[sources];
    Arrays.fill(sizes, (int) Math.max(1, (OVERSAMPLING * wanted + sources - 1) / sources));
    Sample[] samples = new Sample[sources];
    sample(input, columns, IntStream.range(0, sources).toArray(), sizes.clone(), samples);

    double rate =
        (double) wanted / Math.max(1, Arrays.stream(samples).mapToLong(Sample::rows).sum());
    int[] larger =
        IntStream.range(0, sources)
            .filter(i -> Math.min(1, rate) * samples[i].rows() > sizes[i])
            .toArray();
    if (larger.length > 0) {
      Arrays.setAll(sizes, i -> (int) Math.ceil(Math.min(1, rate) * samples[i].rows()));
      sample(input, columns, larger, sizes, samples);
    }
    return quantiles(samples, partitions);
  }

  /** Samples travel as plain bytes, which every serializer takes with nothing to register. */
  private void sample(
      OperatorInput input, List<Attribute> columns, int[] sources, int[] sizes, Sample[] samples) {
    RDD<byte[]> sampled =
        input.mapPartitions(
            byte[].class,
            (source, items) ->
                Scala.iterator(List.of(sample(items, columns, source, sizes[source]).toBytes())));
    List<byte[]>[] results = sampled.toJavaRDD().collectPartitions(sources);
    for (int i = 0; i < sources.length; i++) {
      samples[sources[i]] = Sample.fromBytes(results[i].get(0), order.size());
    }
  }

  private Sample sample(InputCursor items, List<Attribute> columns, int source, int size) {
    List<Expression> keys = order.stream().map(SortOrder::child).toList();
    UnsafeProjection toKeys = UnsafeProjection.create(Scala.seq(keys), Scala.seq(columns));
    toKeys.initialize(source);
    Reservoir reservoir = new Reservoir(size, toKeys, source);
    items.feedAll(reservoir);
    // Sorted here, in parallel, they leave the driver only a merge.
    Sample sample = reservoir.sample();
    sample.keys().sort(keyLayout.sparkOrdering());
    return sample;
  }

  private List<UnsafeRow> quantiles(Sample[] samples, int partitions) {
    record Weighted(UnsafeRow key, double rows) {}
    List<Weighted> all = new ArrayList<>();
    for (Sample sample : samples) {
      double rows = (double) sample.rows() / Math.max(1, sample.keys().size());
      sample.keys().forEach(key -> all.add(new Weighted(key, rows)));
    }
    BaseOrdering ordering = keyLayout.sparkOrdering();
    all.sort(Comparator.comparing(Weighted::key, ordering));

    int wanted = Math.min(partitions, all.size());
    double rowsPerPartition =
        Arrays.stream(samples).mapToLong(Sample::rows).sum() / (double) wanted;
    List<UnsafeRow> bounds = new ArrayList<>();
    double rows = 0;
    for (int i = 0; i < all.size() && bounds.size() < wanted - 1; i++) {
      UnsafeRow key = all.get(i).key();
      rows += all.get(i).rows();
      if (rows >= (bounds.size() + 1) * rowsPerPartition
          && (bounds.isEmpty() || ordering.compare(bounds.get(bounds.size() - 1), key) < 0)) {
        bounds.add(key.copy());
      }
    }
    return bounds;
  }
}
