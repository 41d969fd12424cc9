package dev.sortie.kernels.internal.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What every {@link Backend} must do, checked against the JDK's stable sort.
 *
 * <p>jqwik runs the property without Jupiter's lifecycle methods, so {@link #backend} should make
 * its back end on first use, and abort there if it cannot.
 */
public abstract class BackendContract extends BlockContract {
  private final Random random = new Random(1);

  /** Sizes at which the back end changes its ways. Each is tested with its two neighbours. */
  protected IntStream edges() {
    return IntStream.of(32, 64, 256, 512, 1024, 2048, 4096, 8192, 32768);
  }

  @ParameterizedTest
  @EnumSource(ValueType.class)
  public void ordersEveryShapeInEveryDirection(ValueType type) {
    for (Shape shape : Shape.values()) {
      int largeVariant = random.nextInt(6);
      for (int variant = 0; variant < 6; variant++) {
        int rows = upTo(variant == largeVariant ? 5000 : 40 + random.nextInt(300));
        TestColumn column = TestColumn.of(type, shape, rows, random);
        KeyColumn key = new KeyColumn(0, type.kind, variant % 2 == 1, variant / 2 == 1);
        List<TestColumn> columns = List.of(variant < 4 ? column.withNulls(0.2, random) : column);
        Scenario scenario =
            new Scenario(backend(), type + " " + shape, rows, columns, List.of(key));
        scenario.checkOrders();
        if (variant % 2 != largeVariant % 2) {
          scenario.checkRange(1 + random.nextInt(20));
        }
        if (variant == (largeVariant + 1) % 6) {
          scenario.checkIds(3);
        }
      }
    }
  }

  @Test
  public void handlesSizesAroundEveryEdge() {
    IntStream.concat(IntStream.range(0, 6), edges().flatMap(e -> IntStream.of(e - 1, e, e + 1)))
        .filter(rows -> rows <= largestRows())
        .forEach(
            rows -> {
              byAll("long", column(ValueType.INT64, Shape.RANDOM, rows)).checkOrders();
              Scenario mixed =
                  byAll(
                      "mixed",
                      column(ValueType.INT16, Shape.FEW_VALUED, rows).withNulls(0.1, random),
                      column(ValueType.BYTES, Shape.SHARED_PREFIX, rows));
              mixed.checkOrders();
              if (rows > 0) {
                mixed.checkIds(7);
              }
            });
  }

  @ParameterizedTest
  @EnumSource(names = {"RANDOM", "SKEWED", "NARROW", "DUPLICATES", "SHARED_PREFIX", "SORTED"})
  public void handlesLargeTables(Shape shape) {
    int rows = shape == Shape.RANDOM ? largestRows() : largestRows() / 4;
    Scenario longs = byAll("long " + shape, column(ValueType.INT64, shape, rows));
    longs.checkOrders();
    if (shape == Shape.SKEWED) {
      longs.checkRange(199);
    }
    byAll("bytes " + shape, column(ValueType.BYTES, shape, rows / 3).withNulls(0.01, random))
        .checkOrders();
  }

  /** From 4,096 rows on, the CPU orders keys with few distinct values in one counting pass. */
  @ParameterizedTest
  @EnumSource(names = {"INT8", "UINT16", "INT32", "INT64", "INT128", "DOUBLE", "BYTES"})
  public void ordersKeysWithFewValues(ValueType type) {
    int rows = 4200;
    TestColumn few = column(type, Shape.FEW_VALUED, rows);
    TestColumn edges = column(type, Shape.EXTREMES, 12).select(random.ints(rows, 0, 12).toArray());
    // The first rows promise few values, and the last ones break the promise.
    TestColumn late =
        column(type, Shape.RANDOM, rows)
            .select(IntStream.range(0, rows).map(row -> row < 3000 ? row % 3 : row).toArray());
    for (Scenario scenario :
        List.of(
            byAll("few", few),
            byAll("edges", edges.withNulls(0.1, random)),
            byAll("two", few.withNulls(0.1, random), edges),
            byAll("late", late))) {
      scenario.checkSort();
      scenario.checkSortFirst(1 + random.nextInt(rows));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INT32", "INT128", "DOUBLE", "BYTES"})
  public void handlesKeysThatAreAllOrNeverNull(ValueType type) {
    for (double share : new double[] {0, 0.98, 1}) {
      byAll(
              share + " null",
              column(type, Shape.FEW_VALUED, 300).withNulls(share, random),
              column(ValueType.INT8, Shape.RANDOM, 300))
          .checkAll();
    }
  }

  @Test
  public void ordersValuesThatShareLongPrefixes() {
    byte[] prefix = randomBytes(10_000);
    TestColumn tails = strings(upTo(400), () -> withTail(prefix, prefix.length));
    byAll("10 KB prefix", tails).checkAll();
    byAll("10 KB prefix and nulls", tails.withNulls(0.1, random)).checkAll();
    byAll("every length", strings(upTo(600), () -> withTail(prefix, random.nextInt(700))))
        .checkAll();
    byte[] huge = randomBytes(1 << 20);
    byAll("1 MB", strings(5, () -> withTail(huge, huge.length))).checkAll();
  }

  @Test
  public void tellsZeroBytesFromTheEndOfAValue() {
    for (int longest : new int[] {3, 9, 40, 200}) {
      byAll(
              "zeros",
              strings(500, () -> withTail(new byte[0], random.nextInt(longest))),
              column(ValueType.INT32, Shape.RANDOM, 500))
          .checkAll();
    }
  }

  @Test
  public void ordersByDozensOfKeys() {
    int rows = upTo(1500);
    ValueType[] types = ValueType.values();
    byAll(
            "many keys",
            IntStream.range(0, 40)
                .mapToObj(i -> column(types[i % types.length], Shape.DUPLICATES, rows))
                .map(column -> random.nextBoolean() ? column : column.withNulls(0.01, random))
                .toArray(TestColumn[]::new))
        .checkAll();
  }

  @Test
  public void acceptsNoKeysOrOneColumnTwice() {
    List<TestColumn> columns = List.of(column(ValueType.INT64, Shape.FEW_VALUED, 500));
    new Scenario(backend(), "no keys", 500, columns, List.of()).checkAll();
    new Scenario(backend(), "twice", 500, columns, List.of(key(columns, 0), key(columns, 0)))
        .checkAll();
  }

  @ParameterizedTest
  @EnumSource(names = {"RANDOM", "FEW_VALUED", "DUPLICATES", "SHARED_PREFIX"})
  public void takesAnyCountOfRowsRunsBoundsAndIds(Shape shape) {
    int rows = upTo(6000);
    Scenario scenario =
        byAll("counts", column(ValueType.INT64, shape, rows), column(ValueType.BYTES, shape, rows));
    IntStream.of(0, 1, 2, rows / 50, rows / 2, rows - 1, rows).forEach(scenario::checkSortFirst);
    IntStream.of(1, 2, 3, 16, 30, 100).forEach(scenario::checkMerge);
    IntStream.of(1, 255, 256).forEach(scenario::checkRange);
    if (shape == Shape.FEW_VALUED) {
      scenario.checkRange(5000);
      IntStream.of(1, 256, 257).forEach(scenario::checkIds);
    }
  }

  @ParameterizedTest
  @EnumSource(ValueType.class)
  public void partitionsByBoundsThatNoRowHas(ValueType type) {
    for (Shape shape : List.of(Shape.RANDOM, Shape.NARROW, Shape.EXTREMES, Shape.CONSTANT)) {
      for (int rows : new int[] {3, 400}) {
        List<TestColumn> columns =
            List.of(column(type, Shape.EXTREMES, rows), column(type, Shape.NARROW, rows));
        List<KeyColumn> keys = List.of(key(columns, 0), key(columns, 1));
        TestTable bounds =
            new TestTable(
                50,
                List.of(column(type, shape, 50).withNulls(0.1, random), column(type, shape, 50)));
        new Scenario(backend(), "bounds " + shape, rows, columns, keys)
            .checkRange(bounds.select(bounds.order(keys)));
      }
    }
  }

  @Test
  public void refusesTooLittleScratchAndAnIdOutOfRange() {
    TestTable table = new TestTable(2, List.of(TestColumn.ofInts(new int[] {7, 3})));
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend().openSession()) {
      Table written = table.write(memory);
      long bytes = Scratch.bytesToOrder(2) - 1;
      Scratch small = new Scratch(memory.allocate(bytes, 0), bytes);
      assertThrows(
          IllegalArgumentException.class, () -> session.order(written, List.of(), 2, small));
    }
    Partitioning job = new Partitioning("bad id", table, BinaryStorage.BINARY);
    for (int id : new int[] {-1, 5}) {
      String message =
          assertThrows(
                  IllegalArgumentException.class, () -> job.byIds(backend(), new int[] {0, id}, 5))
              .getMessage();
      assertTrue(message.endsWith("the partition id " + id + ", but there are 5"), message);
    }
  }

  @Test
  public void servesSessionsAtOnce() throws Exception {
    List<Callable<Void>> tasks = new ArrayList<>();
    for (int task = 0; task < 8; task++) {
      int rows = upTo(10_000) - task;
      Scenario scenario =
          byAll(
              "concurrent",
              column(ValueType.INT32, Shape.NARROW, rows),
              column(ValueType.BYTES, Shape.RANDOM, rows));
      Runnable calls = task % 2 == 0 ? scenario::checkAll : () -> scenario.checkIds(20);
      tasks.add(Executors.callable(calls, null));
    }
    ExecutorService pool = Executors.newFixedThreadPool(4);
    try {
      for (Future<Void> result : pool.invokeAll(tasks)) {
        result.get();
      }
    } finally {
      pool.shutdown();
    }
    assertEquals(0, backend().deviceMemory().inUse());
  }

  @Test
  public void asksForMoreMemoryOnlyAsTablesGrow() {
    Backend backend = backend();
    assertFalse(backend.description().isBlank());
    for (int rows = 1; rows < Table.MAX_ROWS / 2; rows += rows / 3 + 1) {
      long bytes = 8L * rows;
      long toOrder = backend.deviceBytesToOrder(rows, 2, bytes);
      assertTrue(toOrder >= backend.deviceBytesToOrder(rows - 1, 2, bytes));
      assertTrue(toOrder >= backend.deviceBytesToOrder(rows, 1, bytes));
      assertTrue(toOrder >= backend.deviceBytesToOrder(rows, 2, bytes / 2));
      long toPartition = backend.deviceBytesToPartition(rows, 2, bytes, 3 * bytes, 200);
      assertTrue(toPartition >= backend.deviceBytesToPartition(rows - 1, 2, bytes, 3 * bytes, 200));
      assertTrue(toPartition >= backend.deviceBytesToPartition(rows, 1, bytes, 3 * bytes, 200));
      assertTrue(toPartition >= backend.deviceBytesToPartition(rows, 2, bytes / 2, 3 * bytes, 200));
      assertTrue(toPartition >= backend.deviceBytesToPartition(rows, 2, bytes, 2 * bytes, 200));
      assertTrue(toPartition >= backend.deviceBytesToPartition(rows, 2, bytes, 3 * bytes, 199));
    }
  }

  @Property(tries = 150, seed = "20", shrinking = ShrinkingMode.OFF)
  public void agreesWithTheJdkOnAnyKeys(
      @ForAll @Size(min = 1, max = 5) List<ValueType> types,
      @ForAll @IntRange(max = 1200) int rows,
      @ForAll long seed) {
    random.setSeed(seed);
    Shape[] shapes = Shape.values();
    byAll(
            "seed " + seed,
            types.stream()
                .map(type -> column(type, shapes[random.nextInt(shapes.length)], upTo(rows)))
                .map(column -> random.nextBoolean() ? column : column.withNulls(0.3, random))
                .toArray(TestColumn[]::new))
        .checkAll();
  }

  private int upTo(int rows) {
    return Math.min(rows, largestRows());
  }

  private TestColumn column(ValueType type, Shape shape, int rows) {
    return TestColumn.of(type, shape, rows, random);
  }

  private static TestColumn strings(int rows, Supplier<byte[]> next) {
    return TestColumn.of(ValueType.BYTES, Stream.generate(next).limit(rows).toArray(byte[][]::new));
  }

  private byte[] randomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  /** The prefix, cut or padded with zeros to a length, and up to two more bytes of 0 or 1. */
  private byte[] withTail(byte[] prefix, int length) {
    byte[] value = Arrays.copyOf(prefix, length + random.nextInt(3));
    for (int i = length; i < value.length; i++) {
      value[i] = (byte) random.nextInt(2);
    }
    return value;
  }

  private KeyColumn key(List<TestColumn> columns, int index) {
    return new KeyColumn(
        index, columns.get(index).type.kind, random.nextBoolean(), random.nextBoolean());
  }

  /** Orders by all the columns, each in a random direction. */
  private Scenario byAll(String name, TestColumn... columns) {
    List<TestColumn> list = List.of(columns);
    List<KeyColumn> keys = IntStream.range(0, columns.length).mapToObj(i -> key(list, i)).toList();
    return new Scenario(backend(), name, columns[0].values.length, list, keys);
  }
}
