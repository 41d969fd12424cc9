package dev.sortie.kernels.internal.table;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.Shape;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.cpu.table.CpuBackend;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What every {@link Backend} must do with blocks. The host's codec reads all that it writes. If it
 * has a {@link BlockSorter}, that reads them too, mixed with those that the CPU wrote.
 */
public abstract class BlockContract {
  private final Random random = new Random(5);
  private final Backend cpu = new CpuBackend();

  /** The back end under test, which the suite never closes. */
  protected abstract Backend backend();

  /** The rows of the largest tables. */
  protected abstract int largestRows();

  @ParameterizedTest
  @EnumSource(names = {"INT8", "INT16", "INT32", "INT64", "INT128"})
  public void packsNumbersOfEveryRange(ValueType type) {
    int rows = 150;
    List<TestColumn> columns = new ArrayList<>();
    for (int bits = 0; bits <= 8 * type.width; bits++) {
      BigInteger base = new BigInteger(128, random).shiftRight(random.nextInt(128));
      byte[][] values = new byte[rows][];
      for (int row = 0; row < rows; row++) {
        BigInteger number =
            new BigInteger(bits, random).add(bits % 3 == 0 ? BigInteger.ZERO : base);
        values[row] = littleEndian(bits % 2 == 0 ? number : number.not(), type.width);
      }
      TestColumn column = TestColumn.of(type, values);
      columns.add(bits % 5 == 1 ? column.withNulls(0.2, random) : column);
    }
    columns.add(TestColumn.of(type, Shape.EXTREMES, rows, random));
    check(new Partitioning(type.name(), new TestTable(rows, columns), BinaryStorage.BINARY), 2);
  }

  @ParameterizedTest
  @EnumSource(BinaryStorage.class)
  public void keepsBinariesOfEveryLength(BinaryStorage storage) {
    int rows = 700;
    List<TestColumn> columns = new ArrayList<>();
    columns.add(BinaryStorage.addresses(rows, random));
    columns.add(BinaryStorage.addresses(rows, random).withNulls(0.3, random));
    columns.add(TestColumn.of(ValueType.BYTES, Shape.EXTREMES, rows, random));
    columns.add(TestColumn.of(ValueType.BYTES, Shape.CONSTANT, rows, random));
    IntStream.of(0, 1, 8, 17, 64, 65, 300)
        .forEach(longest -> columns.add(binaries(rows, row -> random.nextInt(longest + 1))));
    check(new Partitioning(storage.name(), new TestTable(rows, columns), storage), 3);
  }

  @Test
  public void wordsAndDictionariesTakeLessThanBinary() {
    int[] repeating = random.ints(2000, 0, 50).toArray();
    TestTable table = table(BinaryStorage.addresses(50, random).select(repeating));
    Function<BinaryStorage, Long> bytes =
        storage ->
            new Partitioning("sizes", table, storage)
                .byRandomIds(backend(), 1)
                .size()
                .storedBytes();
    assertTrue(bytes.apply(BinaryStorage.WORDS) < bytes.apply(BinaryStorage.BINARY) * 3 / 4);
    assertTrue(bytes.apply(BinaryStorage.DICTIONARY) < bytes.apply(BinaryStorage.BINARY) / 8);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.01, 0.5, 0.99, 1})
  public void keepsAnyShareOfNullsInBlocksOfAnySize(double share) {
    List<TestColumn> columns = new ArrayList<>();
    int[] sizes = {1, 7, 8, 9, 31, 32, 33, 56, 57, 63, 64, 65, 129};
    int[] ids =
        IntStream.range(0, sizes.length)
            .flatMap(id -> IntStream.generate(() -> id).limit(sizes[id]))
            .toArray();
    Stream.of(BinaryStorage.values())
        .forEach(storage -> columns.add(BinaryStorage.addresses(ids.length, random)));
    Stream.of(ValueType.INT8, ValueType.INT16, ValueType.FLOAT, ValueType.INT64, ValueType.INT128)
        .forEach(type -> columns.add(TestColumn.of(type, Shape.NARROW, ids.length, random)));
    columns.replaceAll(column -> column.withNulls(share, random));
    Partitioning job =
        new Partitioning(
            share + " null",
            new TestTable(ids.length, columns),
            BlockContract::inTurn,
            Block.MAX_ROWS);
    check(backend -> job.byIds(backend, ids, sizes.length));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 32, 1024, 1025, 40_000})
  public void readsDictionariesOfAnySize(int entries) {
    byte[][] values =
        IntStream.range(0, entries).mapToObj(ValueType.BYTES::of).toArray(byte[][]::new);
    check(
        new Partitioning(
            entries + " entries",
            table(TestColumn.of(ValueType.BYTES, values)),
            BinaryStorage.DICTIONARY),
        1);
  }

  @Test
  public void cutsAtTheRowLimitAndEvensTheLastBlocks() {
    TestTable table = table(TestColumn.of(ValueType.INT32, Shape.RANDOM, 1001, random));
    IntFunction<List<Integer>> cuts =
        limit ->
            check(
                    new Partitioning(
                        "limit " + limit, table, column -> BinaryStorage.BINARY, limit),
                    1)
                .rowCounts();
    assertEquals(List.of(1001), cuts.apply(1001));
    assertEquals(List.of(501, 500), cuts.apply(1000));
    assertEquals(List.of(250, 250, 167, 167, 167), cuts.apply(250));
    assertEquals(1001, cuts.apply(1).size());
  }

  @Test
  public void cutsAtTheByteLimit() {
    // A row has 16 bytes beside its binary.
    int quarter = Block.MAX_ROW_BYTES / 4 - 16;
    assertEquals(
        List.of(4),
        check(new Partitioning("full", table(binaries(4, row -> quarter)), BinaryStorage.BINARY), 1)
            .rowCounts());
    assertEquals(
        List.of(2, 2),
        check(
                new Partitioning(
                    "over", table(binaries(4, row -> quarter + row / 3)), BinaryStorage.BINARY),
                1)
            .rowCounts());
  }

  @ParameterizedTest
  @EnumSource(names = {"BINARY", "WORDS", "DICTIONARY"})
  public void givesAHugeRowABlockOfItsOwn(BinaryStorage storage) {
    int huge = storage == BinaryStorage.BINARY ? 5 << 20 : 300 << 10;
    TestTable table =
        table(
            TestColumn.of(ValueType.INT8, Shape.RANDOM, 9, random),
            binaries(9, row -> row == 4 ? huge + 3 : row));
    WrittenBlocks blocks = check(new Partitioning("huge", table, storage), 1);
    assertEquals(
        List.of(1),
        blocks.blocks().stream()
            .filter(block -> block.rowBytes() > huge)
            .map(Block::rows)
            .toList());
  }

  /** A sample of the rows misses the long entry, and the blocks outgrow the scratch. */
  @Test
  public void expandsIdsToFarMoreThanTheTableHolds() {
    int[] entries = IntStream.range(0, 512).map(row -> row % 2).toArray();
    TestTable table = table(binaries(2, entry -> 3000 * entry).select(entries));
    WrittenBlocks blocks =
        check(new Partitioning("expanded", table, BinaryStorage.BINARY_BY_IDS), 1);
    assertTrue(blocks.size().storedBytes() > 256 * 3000 && blocks.blocks().size() > 3);
  }

  @Test
  public void writesThousandsOfTinyBlocks() {
    int rows = Math.min(largestRows() / 30, 40_000);
    TestTable table =
        table(
            TestColumn.of(ValueType.INT64, Shape.RANDOM, rows, random),
            BinaryStorage.addresses(rows, random));
    WrittenBlocks blocks = check(new Partitioning("tiny", table, BinaryStorage.BINARY), 70_000);
    assertTrue(blocks.blocks().size() > rows / 4);
  }

  @Test
  public void takesAThousandColumns() {
    ValueType[] types = ValueType.values();
    List<TestColumn> columns =
        IntStream.range(0, 1000)
            .mapToObj(i -> TestColumn.of(types[i % types.length], Shape.RANDOM, 20, random))
            .map(column -> random.nextBoolean() ? column : column.withNulls(0.3, random))
            .toList();
    check(
        new Partitioning("wide", new TestTable(20, columns), BlockContract::inTurn, Block.MAX_ROWS),
        2);
  }

  @Test
  public void takesNoColumns() {
    TestTable table = new TestTable(2 * Block.MAX_ROWS + 2, List.of());
    assertEquals(
        3, check(new Partitioning("no columns", table, BinaryStorage.BINARY), 1).blocks().size());
  }

  @Test
  public void takesLargeTables() {
    int rows = largestRows() / 4;
    check(
        new Partitioning(
            "longs",
            table(
                TestColumn.of(ValueType.INT64, Shape.RANDOM, rows, random),
                TestColumn.of(ValueType.INT64, Shape.NARROW, rows, random)),
            BinaryStorage.BINARY),
        200);
    List<TestColumn> binaries =
        Stream.generate(
                () ->
                    BinaryStorage.addresses(50, random)
                        .select(random.ints(rows / 4, 0, 50).toArray()))
            .limit(5)
            .toList();
    check(
        new Partitioning(
            "binaries", new TestTable(rows / 4, binaries), BlockContract::inTurn, Block.MAX_ROWS),
        3);
  }

  private WrittenBlocks check(Partitioning job, int partitions) {
    return check(backend -> job.byRandomIds(backend, partitions));
  }

  private WrittenBlocks check(Function<Backend, WrittenBlocks> write) {
    WrittenBlocks own = write.apply(backend());
    try (Session session = backend().openSession()) {
      if (session.blockSorter().isEmpty()) {
        return own;
      }
    }
    WrittenBlocks ofCpu = write.apply(cpu);
    assertEquals(ofCpu.rowCounts(), own.rowCounts(), own.name());
    assertTrue(own.size().storedBytes() <= ofCpu.size().storedBytes(), own.name());
    WrittenBlocks both = own.plus(ofCpu);
    List<KeyColumn> keys =
        own.table().columns().isEmpty()
            ? List.of()
            : List.of(
                new KeyColumn(
                    0,
                    own.table().columns().get(0).type.kind,
                    random.nextBoolean(),
                    random.nextBoolean()));
    both.assertSortedBy(backend(), keys, Math.max(both.smallestWindow(), both.wholeWindow() / 3));
    return own;
  }

  private static BinaryStorage inTurn(int column) {
    List<BinaryStorage> all = List.of(BinaryStorage.values());
    return all.get(column % all.size());
  }

  private static TestTable table(TestColumn... columns) {
    return new TestTable(columns[0].values.length, List.of(columns));
  }

  private TestColumn binaries(int rows, IntUnaryOperator length) {
    byte[][] values = new byte[rows][];
    for (int row = 0; row < rows; row++) {
      values[row] = new byte[length.applyAsInt(row)];
      random.nextBytes(values[row]);
    }
    return TestColumn.of(ValueType.BYTES, values);
  }

  private static byte[] littleEndian(BigInteger number, int width) {
    byte[] bytes = new byte[width];
    for (int i = 0; i < width; i++) {
      bytes[i] = number.shiftRight(8 * i).byteValue();
    }
    return bytes;
  }
}
