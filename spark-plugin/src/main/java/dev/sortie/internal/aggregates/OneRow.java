package dev.sortie.internal.aggregates;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.compat.Collations;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.groups.GroupLimit;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.sort.PartitionSorter;
import dev.sortie.internal.sort.SortSpec;
import dev.sortie.kernels.internal.order.GroupCut;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import scala.collection.Iterator;

/**
 * The one row of each group that an aggregate wants.
 *
 * @param layout sorts by the group's keys, and by the first ranking key if a back end can cut by it
 */
public record OneRow(
    RowLayout layout, int groupKeys, List<SortOrder> rankingKeys, boolean laterWinsTies)
    implements GroupLimit {
  /** Takes bound keys. */
  static OneRow of(
      List<Attribute> columns,
      List<Expression> keys,
      List<SortOrder> ranking,
      boolean laterWinsTies) {
    List<SortOrder> group = keys.stream().map(RowLayout::ascending).toList();
    RowLayout longer =
        RowLayout.ofSort(
            columns, Stream.concat(group.stream(), ranking.stream().limit(1)).toList());
    return new OneRow(
        longer.hasOnlyFreeKeys() ? longer : RowLayout.ofSort(columns, group),
        keys.size(),
        ranking,
        laterWinsTies);
  }

  @Override
  public RankFormula ranking() {
    return RankFormula.ROW_NUMBER;
  }

  @Override
  public int lastRank() {
    return 1;
  }

  List<Expression> keys() {
    return layout.allKeys().stream().limit(groupKeys).map(SortOrder::child).toList();
  }

  boolean hasCollatedKey() {
    return keys().stream().anyMatch(key -> Collations.areIn(key.dataType()));
  }

  @Override
  public UnsafeProjection grouping() {
    return UnsafeProjection.create(Scala.<Expression>seq(keys()));
  }

  /** A back end keeps all the rows that tie on the first ranking key, unless the earliest wins. */
  @Override
  public PartitionSorter newSort(OperatorSetup setup) {
    SortSpec all = SortSpec.ofAllRows(layout, setup);
    int seenKeys = layout.allKeys().size() - groupKeys;
    boolean firstWins = seenKeys == rankingKeys.size() && !laterWinsTies;
    return new PartitionSorter(
        layout.hasOnlyFreeKeys() && (firstWins || seenKeys > 0)
            ? all.wantingOnly(new GroupCut(groupKeys, firstWins ? 0 : seenKeys, false, 1))
            : all);
  }

  /** The rows may be in any stable order that keeps each group together. */
  @Override
  public Iterator<InternalRow> ofSorted(Iterator<InternalRow> rows) {
    return new BestRows(this, rows);
  }
}
