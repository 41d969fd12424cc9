package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The columns that some keys name, each once.
 *
 * @param keys one for each of those columns, which it names by its place among them
 */
record KeyedColumns(List<Integer> columns, List<KeyColumn> keys) {

  /** Drops a column's later keys, which break no tie. */
  static KeyedColumns of(List<KeyColumn> keys) {
    Map<Integer, KeyColumn> first = new LinkedHashMap<>();
    for (KeyColumn key : keys) {
      first.putIfAbsent(key.column(), key.at(first.size()));
    }
    return new KeyedColumns(new ArrayList<>(first.keySet()), new ArrayList<>(first.values()));
  }
}
