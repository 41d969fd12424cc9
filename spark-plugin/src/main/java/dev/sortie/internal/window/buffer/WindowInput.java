package dev.sortie.internal.window.buffer;

import dev.sortie.arrow.internal.store.BlockStore;
import dev.sortie.internal.keys.RowLayout;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * What a task's window functions read from.
 *
 * @param columns of the input, which are the first of each held row's
 * @param fields of a held row
 */
public record WindowInput(
    List<Attribute> columns, int fields, HeldRows rows, Supplier<BlockStore> store) {
  public Operand operand(Expression value) {
    return Operand.of(RowLayout.bind(value, columns), fields);
  }
}
