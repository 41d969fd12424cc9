package dev.sortie.kernels.internal.cpu;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.KeyColumn;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.library.Input;
import dev.sortie.kernels.internal.library.Keys;
import dev.sortie.kernels.internal.library.Output;
import dev.sortie.kernels.internal.library.Workspace;
import java.util.List;
import java.util.stream.IntStream;

/** The library's keys as a table for {@link RowSort}, with the words to order its rows in. */
record PairSort(Table table, List<KeyColumn> keys, long words, long spare) {

  static PairSort of(List<Keys> columns, int count, Workspace workspace) {
    List<KeyColumn> keys =
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> new KeyColumn(i, columns.get(i).kind(), columns.get(i).descending(), false))
            .toList();
    return new PairSort(
        table(columns, count), keys, workspace.take(8L * count), workspace.take(8L * count));
  }

  static Table table(List<Keys> columns, int count) {
    return new Table(
        count,
        columns.stream().map(keys -> new Column(keys.width(), 0, 0, keys.address())).toList());
  }

  /** One thread's means to order the words. Threads may work on different ranges at once. */
  RowSort rowSort(WordSort wordSort) {
    return new RowSort(table, keys, wordSort, words, spare);
  }

  void listRows(int from, int to) {
    Words.countFrom(from, words + 8L * from, to - from);
  }

  /** Orders all the rows, of which only the first {@code wanted} matter. */
  RowSort sortFirst(int wanted) {
    RowSort sort = rowSort(new RadixSort());
    listRows(0, table.rows());
    sort.sort(0, table.rows(), wanted);
    return sort;
  }

  /** Writes a range of the output from the rows that the ordered words name. */
  void move(RowSort sort, int from, int to, Input in, Output out) {
    long order = spare + 8L * from;
    int count = to - from;
    sort.writeOrder(from, count, order);
    int width = in.keys().width();
    Gather.fixed(in.keys().address(), width, order, count, out.keys() + (long) width * from);
    long values = out.values() + (long) in.valueWidth() * from;
    if (in.values() != 0) {
      Gather.fixed(in.values(), in.valueWidth(), order, count, values);
    } else if (in.valueWidth() != 0) {
      Memory.copy(order, values, 4L * count);
    }
  }
}
