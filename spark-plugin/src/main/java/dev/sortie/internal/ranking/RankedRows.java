package dev.sortie.internal.ranking;

import dev.sortie.internal.exchange.Census;
import dev.sortie.internal.groups.PeerDetector;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/** One reducer's sorted rows, each with its ranks behind it. */
final class RankedRows extends AbstractIterator<InternalRow> {
  private final Iterator<InternalRow> sorted;
  private final Census census;
  private final RankFunction[] functions;
  private final @Nullable PeerDetector peers;
  private final RowPlace place = new RowPlace();
  private final UnsafeRow ranks;
  private final JoinedRow joined = new JoinedRow();
  private final UnsafeProjection toOutput;

  RankedRows(
      GlobalRanking ranking, Iterator<InternalRow> sorted, Census census, long groupsBefore) {
    this.sorted = sorted;
    this.census = census;
    List<RankFunction> wanted = ranking.functions();
    functions = wanted.toArray(RankFunction[]::new);
    peers =
        wanted.stream().anyMatch(function -> function.formula().countsPeersAlike())
            ? ranking.newPeers()
            : null;
    place.peerGroup = groupsBefore;
    int bytes = UnsafeRow.calculateBitSetWidthInBytes(functions.length) + 8 * functions.length;
    ranks = UnsafeRow.createFromByteArray(bytes, functions.length);
    toOutput = UnsafeProjection.create(ranking.outputTypes().toArray(DataType[]::new));
  }

  @Override
  public boolean hasNext() {
    return sorted.hasNext();
  }

  @Override
  public InternalRow next() {
    InternalRow row = sorted.next();
    if (place.position == 0) {
      place.position = census.rowsBefore();
      place.allRows = census.allRows();
    }
    place.position++;
    if (peers != null && peers.startsGroup(row)) {
      place.peerGroup++;
      place.firstPeer = place.position;
      if (sorted instanceof PeerGroups groups) {
        place.lastPeer = place.position - 1 + groups.groupSize();
      }
    }
    for (int i = 0; i < functions.length; i++) {
      functions[i].write(place, ranks, i);
    }
    return toOutput.apply(joined.apply(row, ranks));
  }
}
