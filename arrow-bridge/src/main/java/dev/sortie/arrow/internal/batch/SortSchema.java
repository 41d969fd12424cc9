package dev.sortie.arrow.internal.batch;

import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The columns of a stream of batches, and the keys that order its rows.
 *
 * @param rowColumns how many of the leading columns are the rows' fields; the others are only keys
 */
public record SortSchema(List<ColumnType> columns, int rowColumns, List<KeyColumn> keys)
    implements Serializable {
  public SortSchema {
    columns = List.copyOf(columns);
    keys = List.copyOf(keys);
    for (KeyColumn key : keys) {
      if (key.kind() != columns.get(key.column()).kind()) {
        throw new IllegalArgumentException(key + " does not fit the columns " + columns);
      }
    }
  }

  public boolean isKey(int column) {
    return keys.stream().anyMatch(key -> key.column() == column);
  }

  /** Whether a key is a field that a row holds as its column does, and so needs no copy. */
  public boolean isReadFromRow(KeyColumn key) {
    return key.column() < rowColumns && columns.get(key.column()).width() <= Long.BYTES;
  }

  /** The rows' fields alone, as an exchange ships them. */
  public SortSchema withoutKeys() {
    return new SortSchema(columns.subList(0, rowColumns), rowColumns, List.of());
  }

  /** With one more column, which breaks the remaining ties, ascending. */
  public SortSchema withLastKey(ColumnType type) {
    return new SortSchema(
        Stream.concat(columns.stream(), Stream.of(type)).toList(),
        rowColumns,
        Stream.concat(keys.stream(), Stream.of(KeyColumn.ascending(columns.size(), type.kind())))
            .toList());
  }

  /** The keys alone, key i in column i. */
  public SortSchema onlyKeys() {
    return new SortSchema(
        keys.stream().map(key -> columns.get(key.column())).toList(),
        0,
        IntStream.range(0, keys.size()).mapToObj(i -> keys.get(i).at(i)).toList());
  }

  public BlockSchema blockSchema() {
    return new BlockSchema(columns.stream().map(ColumnType::width).toList(), rowColumns);
  }
}
