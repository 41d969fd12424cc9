package dev.sortie.kernels.internal.table;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** A table and an ordering, on which each call of a session can be checked against the JDK. */
public final class Scenario {
  private final Backend backend;
  private final String name;
  private final TestTable table;
  private final List<KeyColumn> keys;
  private final int[] order;
  private final Random random;

  private interface SessionCall {
    void run(Session session, Table table, Scratch scratch);
  }

  /** Adds a column of row numbers, which shows whether ties kept their order in blocks. */
  public Scenario(
      Backend backend, String name, int rows, List<TestColumn> columns, List<KeyColumn> keys) {
    List<TestColumn> numbered = new ArrayList<>(columns);
    numbered.add(TestColumn.ofInts(IntStream.range(0, rows).toArray()));
    this.backend = backend;
    this.name = name + ", " + rows + " rows, by " + keys.subList(0, Math.min(4, keys.size()));
    this.table = new TestTable(rows, numbered);
    this.keys = keys;
    this.order = table.order(keys);
    this.random = new Random(31L * rows + name.hashCode());
  }

  public void checkAll() {
    checkOrders();
    if (table.rows() > 0) {
      checkRange(1 + random.nextInt(1 << random.nextInt(7)));
    }
  }

  public void checkOrders() {
    checkSort();
    checkSortFirst(random.nextInt(table.rows() + 1) >> random.nextInt(6));
    checkMerge(2 + random.nextInt(6));
  }

  public void checkSort() {
    check("sort", table, order, (session, t, scratch) -> session.order(t, keys, t.rows(), scratch));
  }

  public void checkSortFirst(int count) {
    check(
        "first " + count,
        table,
        Arrays.copyOf(order, count),
        (session, t, scratch) -> session.order(t, keys, count, scratch));
  }

  /** Deals the rows into uneven runs, of which some may be empty. */
  public void checkMerge(int runCount) {
    int[] runs =
        IntStream.range(0, table.rows())
            .map(row -> Math.min(random.nextInt(runCount), random.nextInt(2 * runCount)))
            .toArray();
    TestTable input =
        table.select(
            TestTable.stablySorted(IntStream.of(order), Comparator.comparingInt(row -> runs[row])));
    int[] ends = new int[runCount];
    IntStream.of(runs).forEach(run -> ends[run]++);
    Arrays.parallelPrefix(ends, Integer::sum);
    check(
        "merge of " + runCount,
        input,
        input.order(keys),
        (session, t, scratch) -> session.merge(t, keys, ends, scratch));
  }

  /**
   * Samples the bounds from the rows, at times from a narrow stretch that most rows lie outside.
   */
  public void checkRange(int boundCount) {
    int rows = table.rows();
    int stretch = random.nextBoolean() ? rows : (rows + 9) / 10;
    int first = random.nextInt(rows - stretch + 1);
    int[] sample =
        random.ints(boundCount, first, first + stretch).sorted().map(i -> order[i]).toArray();
    checkRange(
        new TestTable(
            sample.length,
            keys.stream()
                .map(key -> table.columns().get(key.column()).select(sample).withoutIdleValidity())
                .toList()));
  }

  /** Column i of the sorted bounds holds key i. */
  public void checkRange(TestTable bounds) {
    int[] ids = new int[table.rows()];
    int smaller = 0;
    for (int row : order) {
      while (smaller < bounds.rows() && compareBound(bounds, smaller, row) < 0) {
        smaller++;
      }
      ids[row] = smaller;
    }
    partitioning("range of " + bounds.rows() + " bounds").byRange(backend, keys, bounds, ids);
  }

  /** Sorts the blocks too, if the back end can. */
  public void checkIds(int partitions) {
    WrittenBlocks blocks = partitioning(partitions + " ids").byRandomIds(backend, partitions);
    try (Session session = backend.openSession()) {
      if (session.blockSorter().isPresent()) {
        assertEquals(1, blocks.assertSortedBy(backend, keys, blocks.wholeWindow()));
      }
    }
  }

  private Partitioning partitioning(String what) {
    return new Partitioning(name + ": " + what, table, BinaryStorage.BINARY);
  }

  private int compareBound(TestTable bounds, int bound, int row) {
    int result = 0;
    for (int k = 0; k < keys.size() && result == 0; k++) {
      KeyColumn key = keys.get(k);
      result = bounds.columns().get(k).compare(key, bound, table.columns().get(key.column()), row);
    }
    return result;
  }

  private void check(String what, TestTable input, int[] expected, SessionCall call) {
    try (GuardedMemory memory = new GuardedMemory();
        GuardedMemory output = new GuardedMemory();
        Session session = backend.openSession()) {
      Table written = input.write(memory);
      long inputChecksum = memory.checksum();
      long bytes = Scratch.bytesToOrder(written.rows());
      Scratch scratch = new Scratch(output.allocate(bytes, 0), bytes);
      call.run(session, written, scratch);
      output.assertGuardsIntact();
      assertEquals(inputChecksum, memory.checksum(), name + ": " + what + " changed the input");
      assertArrayEquals(
          expected, GuardedMemory.ints(scratch.address(), expected.length), name + ": " + what);
    }
  }
}
