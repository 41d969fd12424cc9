package dev.sortie.kernels.internal.cpu.array;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.array.KeyArray;
import dev.sortie.kernels.internal.array.ScratchAllocator;
import dev.sortie.kernels.internal.array.SortInput;
import dev.sortie.kernels.internal.array.SortOutput;
import dev.sortie.kernels.internal.cpu.sort.CpuRadixSort;
import dev.sortie.kernels.internal.cpu.sort.CpuRowSort;
import dev.sortie.kernels.internal.cpu.sort.Gather;
import dev.sortie.kernels.internal.cpu.sort.WordSort;
import dev.sortie.kernels.internal.cpu.sort.Words;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.List;
import java.util.stream.IntStream;

/** The library's keys as a table for {@link CpuRowSort}, with the words to order its rows in. */
record CpuPairSort(Table table, List<KeyColumn> keys, long words, long spare) {

  static CpuPairSort of(List<KeyArray> columns, int count, ScratchAllocator workspace) {
    List<KeyColumn> keys =
        IntStream.range(0, columns.size()).mapToObj(i -> columns.get(i).asColumn(i)).toList();
    return new CpuPairSort(
        table(columns, count), keys, workspace.take(8L * count), workspace.take(8L * count));
  }

  static Table table(List<KeyArray> columns, int count) {
    return new Table(
        count,
        columns.stream().map(keys -> new Column(keys.width(), 0, 0, keys.address())).toList());
  }

  /** One thread's means to order the words. Threads may work on different ranges at once. */
  CpuRowSort rowSort(WordSort wordSort) {
    return new CpuRowSort(table, keys, wordSort, words, spare);
  }

  void listRows(int from, int to) {
    Words.countFrom(from, words + 8L * from, to - from);
  }

  /** Orders all the rows, of which only the first {@code wanted} matter. */
  CpuRowSort sortFirst(int wanted) {
    CpuRowSort sort = rowSort(new CpuRadixSort());
    listRows(0, table.rows());
    sort.sort(0, table.rows(), wanted);
    return sort;
  }

  /**
   * Writes a range of the output from the rows that the ordered words name. Its keys may be 0, to
   * drop them.
   */
  void move(CpuRowSort sort, int from, int to, SortInput in, SortOutput out) {
    long order = spare + 8L * from;
    int count = to - from;
    sort.writeOrder(from, count, order);
    int width = in.keys().width();
    if (out.keys() != 0) {
      Gather.fixed(in.keys().address(), width, order, count, out.keys() + (long) width * from);
    }
    long values = out.values() + (long) in.valueWidth() * from;
    if (in.values() != 0) {
      Gather.fixed(in.values(), in.valueWidth(), order, count, values);
    } else if (in.valueWidth() != 0) {
      Memory.copy(order, values, 4L * count);
    }
  }
}
