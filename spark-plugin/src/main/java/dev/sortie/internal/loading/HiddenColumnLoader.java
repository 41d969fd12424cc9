package dev.sortie.internal.loading;

import dev.sortie.arrow.internal.batch.Batch;
import dev.sortie.internal.keys.KeyEvaluator;
import dev.sortie.internal.keys.KeyWriter;
import dev.sortie.internal.keys.RowLayout;
import dev.sortie.internal.vectors.ColumnForm;
import java.util.function.Function;
import org.apache.arrow.util.Preconditions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** Has Spark evaluate a layout's hidden columns, a row at a time, and turns them into columns. */
final class HiddenColumnLoader {
  private final Function<InternalRow, UnsafeRow> values;
  private final RowTransposer rows;
  private final ColumnForm[] forms;

  HiddenColumnLoader(RowLayout layout, int partition) {
    Preconditions.checkArgument(
        layout.hiddenTypes().stream().noneMatch(KeyWriter::isNeededFor),
        "A back end cannot order collated or nested keys");
    if (layout.rangeFinder != null) {
      values = layout.rangeFinder.open(partition);
    } else {
      values = KeyEvaluator.projection(layout.hidden, partition)::apply;
    }
    forms = layout.hiddenTypes().stream().map(ColumnForm::of).toArray(ColumnForm[]::new);
    rows = new RowTransposer(forms.length);
  }

  /** Returns whether the batch should end here. */
  boolean add(InternalRow row) {
    rows.add(values.apply(row));
    return rows.isFull();
  }

  void moveTo(Batch batch, int firstColumn) {
    for (int i = 0; i < forms.length; i++) {
      rows.copyField(i, forms[i], batch, firstColumn + i);
    }
    rows.clear();
  }
}
