package dev.sortie.internal.groups;

import dev.sortie.internal.boundaries.RankFormula;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.sort.PartitionSorter;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import scala.collection.Iterator;

/** Which rows of each group are wanted, in the terms that a {@link PartialLimit} needs. */
public interface GroupLimit extends Serializable {
  /** Sorts by the group's keys, and then by as many of the ranking's as a back end is to see. */
  RowLayout layout();

  /** How many of the layout's keys are the group's. */
  int groupKeys();

  /** Bound keys that cannot fail. */
  List<SortOrder> rankingKeys();

  RankFormula ranking();

  /** The highest rank that is kept. */
  int lastRank();

  /** Whether, of two rows that tie, the later ranks first. */
  default boolean laterWinsTies() {
    return false;
  }

  /** Gives the same bytes for all the rows of a group, and at least one field. */
  UnsafeProjection grouping();

  /** A sort that gives every wanted row, and as few others as it can. */
  PartitionSorter newSort(OperatorSetup setup);

  /** The wanted rows, from those that its sort gives. */
  Iterator<InternalRow> ofSorted(Iterator<InternalRow> rows);
}
