package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Rows in Arrow's layout, given by native addresses. It owns nothing, and is valid only during the
 * call that hands it over. Up to 16 bytes past the end of any buffer may be read.
 *
 * @param dictionaries by column, for those that hold ids in place of their binaries
 */
public record BatchView(Table table, Map<Integer, BinaryDictionary> dictionaries) {
  public int rows() {
    return table.rows();
  }

  /** The same rows, with key i in column i. No key has a dictionary. */
  public BatchView keys(SortSchema schema) {
    return new BatchView(
        new Table(rows(), schema.keys().stream().map(key -> table.column(key.column())).toList()),
        Map.of());
  }

  /** The rows from a multiple of 64, where validity has a word's start. */
  public BatchView slice(int from, int to) {
    List<Column> columns = new ArrayList<>();
    for (Column column : table.columns()) {
      columns.add(
          new Column(
              column.width(),
              column.validity() == 0 ? 0 : column.validity() + from / 8,
              column.isVariable() ? column.offsets() + 4L * from : 0,
              column.values() + (long) column.width() * from));
    }
    return new BatchView(new Table(to - from, columns), dictionaries);
  }
}
