package dev.sortie.kernels.internal;

import static org.junit.jupiter.api.Assertions.fail;

import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** A table as Java values, which the JDK sorts to give the expected answers. */
public record TestTable(int rows, List<TestColumn> columns) {

  public TestTable select(int[] selected) {
    return new TestTable(selected.length, columns.stream().map(c -> c.select(selected)).toList());
  }

  public Comparator<Integer> comparator(List<KeyColumn> keys) {
    return (left, right) -> {
      for (KeyColumn key : keys) {
        TestColumn column = columns.get(key.column());
        int order = column.compare(key, left, column, right);
        if (order != 0) {
          return order;
        }
      }
      return 0;
    };
  }

  public static int[] stablySorted(IntStream rows, Comparator<Integer> comparator) {
    Integer[] boxed = rows.boxed().toArray(Integer[]::new);
    Arrays.sort(boxed, comparator);
    return Arrays.stream(boxed).mapToInt(row -> row).toArray();
  }

  public int[] order(List<KeyColumn> keys) {
    return stablySorted(IntStream.range(0, rows), comparator(keys));
  }

  public TestTable plus(TestTable other) {
    return new TestTable(
        rows + other.rows,
        IntStream.range(0, columns.size())
            .mapToObj(c -> columns.get(c).plus(other.columns.get(c)))
            .toList());
  }

  /** Lays the table out in native memory. */
  public Table write(GuardedMemory memory) {
    return new Table(
        rows, columns.stream().map(column -> column.write(memory, 13 * (rows % 3))).toList());
  }

  public void assertEqualTo(Table actual, String what) {
    for (int c = 0; c < columns.size(); c++) {
      TestColumn source = columns.get(c);
      Column column = actual.column(c);
      for (int row = 0; row < rows; row++) {
        boolean isNull = source.isNull(row);
        if (isNull != column.isNull(row) || (!isNull && !holds(column, row, source.values[row]))) {
          fail("%s: row %d of column %d differs".formatted(what, row, c));
        }
      }
    }
  }

  private static boolean holds(Column column, int row, byte[] value) {
    if (column.isVariable() && column.offset(row + 1) - column.offset(row) != value.length) {
      return false;
    }
    long start = column.isVariable() ? column.offset(row) : (long) column.width() * row;
    byte[] found = new byte[value.length];
    Memory.copy(column.values() + start, found, 0, found.length);
    return Arrays.equals(value, found);
  }
}
