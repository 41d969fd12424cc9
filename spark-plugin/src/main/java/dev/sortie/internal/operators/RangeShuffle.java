package dev.sortie.internal.operators;

import dev.sortie.internal.compat.Shuffles.RowChecksums;
import dev.sortie.internal.exchange.BlockShuffle;
import dev.sortie.internal.exchange.KeptInput;
import dev.sortie.internal.input.Inputs;
import dev.sortie.internal.input.SampleSource;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.OperatorInput;
import dev.sortie.internal.sampling.RangeSampler;
import dev.sortie.internal.scans.KeyScan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Makes the shuffle of an exchange by ranges. It decides how the bounds are sampled: from a copy of
 * the scan that reads only the keys, from the input itself, or from an input that it keeps.
 */
final class RangeShuffle {
  private final SortieExchangeExec exchange;
  private final RangePartitioning range;
  private final OperatorInput input;
  private final List<Attribute> columns;
  private final List<SortOrder> order;
  private final RangeSampler sampler;
  private final int samples;

  RangeShuffle(SortieExchangeExec exchange, RangePartitioning range, OperatorInput input) {
    this.exchange = exchange;
    this.range = range;
    this.input = input;
    columns = Scala.list(exchange.output());
    order = Scala.list(range.ordering());
    sampler = new RangeSampler(order);
    samples = exchange.conf().rangeExchangeSampleSizePerPartition();
  }

  BlockShuffle make() {
    int maps = input.partitions();
    // A kept input never has more ranges, so it takes no copy of the scan to know of one.
    if (maps == 0 || exchange.plannedRanges(range, maps, false) == 1) {
      return shuffle(input, List.of());
    }
    Optional<SparkPlan> keys = KeyScan.pruned(exchange.child(), range.references());
    boolean keeps = exchange.keepsInput(keys.orElse(exchange.child()));
    int ranges = exchange.plannedRanges(range, maps, keeps);
    if (ranges == 1) {
      return shuffle(input, List.of());
    }
    if (keeps) {
      return shuffleKept(ranges);
    }
    return shuffle(
        input,
        keys.map(scan -> boundsOfKeys(scan, ranges))
            .orElseGet(() -> sampler.bounds(input, columns, ranges, samples)));
  }

  private List<UnsafeRow> boundsOfKeys(SparkPlan keys, int ranges) {
    SampleSource scan = SampleSource.of(keys, order);
    return new RangeSampler(scan.order())
        .bounds(
            Inputs.of(scan.plan(), scan.order()),
            Scala.list(scan.plan().output()),
            ranges,
            samples);
  }

  private BlockShuffle shuffleKept(int mostRanges) {
    KeptInput kept =
        new KeptInput(
            exchange.sparkContext(),
            input,
            columns,
            sampler.firstLook(columns, input.partitions(), mostRanges, samples),
            exchange.setup().forKeptInput(exchange.sparkContext()),
            RowChecksums.of(exchange.conf()));
    return kept.moveInto(
        () -> {
          OperatorInput rows = kept.rows();
          int ranges = exchange.rangesOfKept(mostRanges, rows.partitions(), kept.bytes());
          return shuffle(
              rows,
              sampler.bounds(kept.takeSummaries(), kept::summarize, columns, ranges, samples));
        });
  }

  private BlockShuffle shuffle(OperatorInput rows, List<UnsafeRow> bounds) {
    return exchange.shuffle(rows, exchange.finish(sampler.routing(columns, bounds)));
  }
}
