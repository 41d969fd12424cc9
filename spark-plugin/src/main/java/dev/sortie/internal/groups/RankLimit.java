package dev.sortie.internal.groups;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.Iterator;

/**
 * The rows of each group whose rank is within a limit, for a filter on a ranking function.
 *
 * @param layout sorts by the group's keys and then by the ranking's, of which none can fail
 * @param groupKeys how many of the layout's keys are the group's
 * @param ranking a {@linkplain RankFormula#isRunning running} one
 * @param lastRank the highest rank that is kept
 */
public record RankLimit(RowLayout layout, int groupKeys, RankFormula ranking, int lastRank)
    implements GroupLimit {
  @Override
  public PartitionSorter newSort(OperatorSetup setup) {
    int peerKeys = ranking.countsPeersAlike() ? rankingKeys().size() : 0;
    return new PartitionSorter(
        SortSpec.ofAllRows(layout, setup)
            .wantingOnly(
                new GroupCut(groupKeys, peerKeys, ranking == RankFormula.DENSE_RANK, lastRank)));
  }

  @Override
  public Iterator<InternalRow> ofSorted(Iterator<InternalRow> rows) {
    return new RowsWithinRank(this, rows);
  }

  @Override
  public UnsafeProjection grouping() {
    List<Expression> keys =
        groupKeys == 0
            ? List.of(new Literal(true, DataTypes.BooleanType))
            : layout.eagerKeys().stream().limit(groupKeys).map(SortOrder::child).toList();
    return UnsafeProjection.create(Scala.<Expression>seq(keys));
  }

  @Override
  public List<SortOrder> rankingKeys() {
    return layout.eagerKeys().stream().skip(groupKeys).toList();
  }
}
