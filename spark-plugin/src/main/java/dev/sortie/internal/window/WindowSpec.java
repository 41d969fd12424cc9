package dev.sortie.internal.window;

import dev.sortie.internal.boundaries.MarkedBatches;
import dev.sortie.internal.executor.OperatorSetup;
import dev.sortie.internal.interop.Scala;
import dev.sortie.internal.keys.RowLayout;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.window.WindowExec;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/**
 * What a window's tasks are to do.
 *
 * @param readsWholeGroups whether to read each group to its end before its first row is given
 */
public record WindowSpec(
    List<Attribute> input,
    List<Expression> partition,
    List<SortOrder> order,
    List<NamedExpression> columns,
    boolean readsWholeGroups,
    OperatorSetup setup)
    implements Serializable {
  /** Takes a window that has no {@linkplain WindowCall#refusal refusal}. */
  public static WindowSpec of(WindowExec window, boolean readsWholeGroups, OperatorSetup setup) {
    return new WindowSpec(
        Scala.list(window.child().output()),
        Scala.list(window.partitionSpec()),
        Scala.list(window.orderSpec()),
        Scala.list(window.windowExpression()),
        readsWholeGroups,
        setup);
  }

  /** Gives the calling task's sorted rows, each with its results behind it. */
  public Iterator<InternalRow> over(Iterator<InternalRow> sorted, @Nullable RowsAround around) {
    return new WindowRows(this, sorted, around);
  }

  /** Marks the groups, and if asked, the peers. */
  public MarkedBatches mark(Iterator<InternalRow> sorted, boolean marksPeers) {
    List<Expression> peerKeys =
        marksPeers ? order.stream().map(SortOrder::child).toList() : List.of();
    return new MarkedBatches(sorted, input.size(), bind(partition), bind(peerKeys));
  }

  private List<Expression> bind(List<Expression> keys) {
    return keys.stream().map(key -> RowLayout.bind(key, input)).toList();
  }

  List<WindowCall> calls() {
    return columns.stream().map(column -> WindowCall.of(column).orElseThrow()).toList();
  }
}
