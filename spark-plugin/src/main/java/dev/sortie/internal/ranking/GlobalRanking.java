package dev.sortie.internal.ranking;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.exchange.ExchangeOutputRdd;
import dev.sortie.internal.exchange.RangeRowCounts;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import dev.sortie.internal.window.RowsAround;
import dev.sortie.internal.window.WindowCall;
import dev.sortie.internal.window.WindowSpec;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.collection.Iterator;

/**
 * Sorts and ranks each reducer's ranges. Peers share a range, so only counts cross between them.
 *
 * @param layout of the window's order, whose keys cannot fail
 * @param sideSetup for a sort whose rows are not to count as output
 */
public record GlobalRanking(RowLayout layout, WindowSpec window, OperatorSetup sideSetup)
    implements Serializable {
  private record EarlierRanges(RangeRowCounts counts, long peerGroupsBefore) implements RowsAround {
    @Override
    public long rowsBefore() {
      return counts.rowsBefore();
    }

    @Override
    public long allRows() {
      return counts.allRows();
    }
  }

  /** Takes an exchange that has a {@link RangeRowCounts}. */
  public RDD<InternalRow> of(ExchangeOutputRdd exchange) {
    RowLayout ranges = exchange.ranges().orElseThrow();
    RDD<TaggedBlock> blocks = exchange.blocksWithRowCounts();
    if (!hasDenseRank() || blocks.getNumPartitions() == 1) {
      return Scala.mapPartitions(
          blocks, InternalRow.class, (index, some) -> rank(index, some, ranges, 0));
    }
    RDD<Long> peerGroups =
        Scala.mapPartitions(
            exchange.blocks(),
            Long.class,
            (index, some) ->
                Scala.iterator(
                    List.of(
                        countPeerGroups(sort(sideSetup).of(index, some, Optional.of(ranges))))));
    return Scala.zipPartitions(
        blocks,
        PrefixSums.of(peerGroups),
        InternalRow.class,
        (some, before) -> {
          var sum = before.next();
          return rank(sum._1(), some, ranges, sum._2());
        });
  }

  private Iterator<InternalRow> rank(
      int index, Iterator<TaggedBlock> blocks, RowLayout ranges, long peerGroupsBefore) {
    RangeRowCounts counts = new RangeRowCounts();
    return window.over(
        sort(window.setup()).of(index, counts.takeFrom(blocks), Optional.of(ranges)),
        new EarlierRanges(counts, peerGroupsBefore));
  }

  private long countPeerGroups(Iterator<InternalRow> sorted) {
    long count = 0;
    for (MarkedBatches marked = window.mark(sorted, true); marked.next(); ) {
      for (int i = 0; i < marked.batch().rows(); i++) {
        count += MarkedBatches.startsPeers(marked.marks()[i]) ? 1 : 0;
      }
    }
    return count;
  }

  private PartitionSorter sort(OperatorSetup counted) {
    return new PartitionSorter(SortSpec.ofAllRows(layout, counted));
  }

  private boolean hasDenseRank() {
    return window.columns().stream()
        .anyMatch(
            column -> WindowCall.rankingOf(column).equals(Optional.of(RankFormula.DENSE_RANK)));
  }
}
