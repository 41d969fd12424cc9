package dev.sortie.internal.ranking;

import dev.sortie.arrow.internal.codec.TaggedBlock;
import dev.sortie.internal.exchange.BlockRows;
import dev.sortie.internal.exchange.Census;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.groups.PeerDetector;
import dev.sortie.internal.groups.RankFormula;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.rows.RowLayout;
import dev.sortie.internal.sort.SortSpec;
import dev.sortie.internal.sort.SortedPartitions;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import scala.collection.Iterator;

/**
 * Sorts and ranks each reducer's ranges. Peers share a range, so only counts cross between them.
 *
 * @param layout of the window's order, whose keys cannot fail
 * @param outputTypes of the input's columns, and then of the functions
 * @param sideSetup for sorts whose rows are not to count as output
 */
public record GlobalRanking(
    RowLayout layout,
    List<RankFunction> functions,
    List<DataType> outputTypes,
    OperatorSetup setup,
    OperatorSetup sideSetup)
    implements Serializable {

  /** Takes an exchange that has a {@link Census}. */
  public RDD<InternalRow> of(BlockRows exchange) {
    RowLayout ranges = exchange.ranges().orElseThrow();
    RDD<TaggedBlock> blocks = exchange.blocksWithCensus();
    if (!has(RankFormula.DENSE_RANK) || blocks.getNumPartitions() == 1) {
      return Scala.mapPartitions(
          blocks, InternalRow.class, (index, some) -> rank(index, some, ranges, 0));
    }
    RDD<Long> groups =
        Scala.mapPartitions(
            exchange.blocks(),
            Long.class,
            (index, some) ->
                Scala.iterator(
                    List.of(countGroups(sort(sideSetup).of(index, some, Optional.of(ranges))))));
    return Scala.zipPartitions(
        blocks,
        PrefixSums.of(groups),
        InternalRow.class,
        (some, before) -> {
          var sum = before.next();
          return rank(sum._1(), some, ranges, sum._2());
        });
  }

  private Iterator<InternalRow> rank(
      int index, Iterator<TaggedBlock> blocks, RowLayout ranges, long groupsBefore) {
    Census census = new Census();
    Iterator<InternalRow> rows =
        sort(setup).of(index, census.takeFrom(blocks), Optional.of(ranges));
    if (has(RankFormula.CUME_DIST)) {
      rows = new PeerGroups(rows, layout.fields(), newPeers(), sort(sideSetup));
    }
    return new RankedRows(this, rows, census, groupsBefore);
  }

  private long countGroups(Iterator<InternalRow> sorted) {
    PeerDetector peers = newPeers();
    long groups = 0;
    while (sorted.hasNext()) {
      groups += peers.startsGroup(sorted.next()) ? 1 : 0;
    }
    return groups;
  }

  private SortedPartitions sort(OperatorSetup counted) {
    return new SortedPartitions(SortSpec.ofAllRows(layout, counted));
  }

  private boolean has(RankFormula formula) {
    return functions.stream().anyMatch(function -> function.formula() == formula);
  }

  PeerDetector newPeers() {
    return new PeerDetector(layout.allKeys());
  }
}
