package dev.sortie.internal.sampling;

import dev.sortie.internal.exchange.PartitionSummary;
import dev.sortie.internal.exchange.PartitionSummary.Summarizer;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.rows.InputCursor;
import dev.sortie.internal.rows.OperatorInput;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Cuts the values of each of several columns into even ranges, in one pass. Nulls do not count. */
public final class ColumnRanges {
  public record Division(Attribute column, int ranges) {
    public SortOrder order() {
      return RowLayout.ascending(column);
    }
  }

  private ColumnRanges() {}

  /** Takes rows that have a field for each division, and gives each one's bounds. */
  public static List<List<UnsafeRow>> bounds(
      RDD<InternalRow> table, List<Division> divisions, int samplesPerRange) {
    OperatorInput input = OperatorInput.ofRows(table);
    List<Attribute> columns = divisions.stream().map(Division::column).toList();
    List<RangeSampler> samplers =
        divisions.stream().map(division -> new RangeSampler(List.of(division.order()))).toList();
    int sources = Math.max(1, input.partitions());
    List<Summarizer> looks =
        IntStream.range(0, divisions.size())
            .mapToObj(
                i ->
                    samplers
                        .get(i)
                        .firstLook(columns, sources, divisions.get(i).ranges(), samplesPerRange))
            .toList();
    RDD<byte[]> sampled =
        input.mapPartitions(
            byte[].class, (source, rows) -> Scala.iterator(sample(looks, source, rows)));
    List<byte[]> samples = Scala.collect(sampled, IntStream.range(0, input.partitions()));
    List<List<UnsafeRow>> bounds = new ArrayList<>();
    for (int i = 0; i < divisions.size(); i++) {
      List<byte[]> ofColumn =
          IntStream.iterate(i, at -> at < samples.size(), at -> at + divisions.size())
              .mapToObj(samples::get)
              .toList();
      bounds.add(
          samplers
              .get(i)
              .bounds(
                  ofColumn,
                  RangeSampler.over(withValue(table, i)),
                  columns,
                  divisions.get(i).ranges(),
                  samplesPerRange));
    }
    return bounds;
  }

  private static List<byte[]> sample(List<Summarizer> looks, int source, InputCursor rows) {
    PartitionSummary[] samples =
        looks.stream().map(look -> look.open(source)).toArray(PartitionSummary[]::new);
    rows.forEachRow(
        row -> {
          for (int field = 0; field < samples.length; field++) {
            if (!row.isNullAt(field)) {
              samples[field].addRow(row);
            }
          }
        });
    return Stream.of(samples).map(PartitionSummary::toBytes).toList();
  }

  private static OperatorInput withValue(RDD<InternalRow> rows, int field) {
    return new OperatorInput(
        rows, all -> OperatorInput.cursor(all.filter(row -> !row.isNullAt(field))));
  }
}
