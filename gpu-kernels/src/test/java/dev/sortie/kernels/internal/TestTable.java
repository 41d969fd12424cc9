package dev.sortie.kernels.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.fail;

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

  /** Lays the table out in native memory, with buffers no better aligned than Column promises. */
  public Table write(GuardedMemory memory) {
    return new Table(rows, columns.stream().map(column -> write(column, memory)).toList());
  }

  private Column write(TestColumn column, GuardedMemory memory) {
    long validity = column.nullable ? memory.allocate((rows + 63L) / 64 * 8, 8) : 0;
    for (int row = 0; row < rows && column.nullable; row++) {
      int others = Memory.getByte(validity + row / 8) & ~(1 << row % 8);
      Memory.putByte(
          validity + row / 8, (byte) (others | (column.nulls.get(row) ? 0 : 1 << row % 8)));
    }
    boolean variable = column.type == ValueType.BYTES;
    long offsets = variable ? memory.allocate(4L * (rows + 1), 4) : 0;
    // The bytes before a first offset that is not zero are guard bytes.
    int end = variable ? 13 * (rows % 3) : 0;
    long bytes = Arrays.stream(column.values).mapToLong(value -> value.length).sum();
    long values = memory.allocate(bytes, variable ? 3 : 8) - end;
    for (int row = 0; row <= rows; row++) {
      if (variable) {
        Memory.putInt(offsets + 4L * row, end);
      }
      if (row < rows) {
        Memory.copy(column.values[row], 0, values + end, column.values[row].length);
        end += column.values[row].length;
      }
    }
    return new Column(column.type.width, validity, offsets, values);
  }

  /** Asserts that the table starts with the given rows of this one. */
  public void assertRows(int[] expected, Table actual, String what) {
    for (int c = 0; c < columns.size(); c++) {
      TestColumn source = columns.get(c);
      Column column = actual.column(c);
      for (int row = 0; row < expected.length; row++) {
        boolean isNull = source.nulls.get(expected[row]);
        byte[] value = source.values[expected[row]];
        if (isNull != column.isNull(row) || (!isNull && !holds(column, row, value))) {
          fail(
              "%s: row %d of column %d is not input row %d".formatted(what, row, c, expected[row]));
        }
      }
      if (column.isVariable() && expected.length == rows) {
        long bytes = Arrays.stream(source.values).mapToLong(value -> value.length).sum();
        assertEquals(
            bytes, column.offset(rows) - column.offset(0), what + ": bytes of column " + c);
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
