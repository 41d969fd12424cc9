package dev.sortie.kernels.internal.table;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.DeviceException;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.ValueType;
import dev.sortie.kernels.internal.block.BinaryDictionary;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.Encoding;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.order.KeyColumn;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Has a back end partition a table into blocks, and checks all that such a call promises. */
public final class Partitioning {
  private final String name;
  private final TestTable table;
  private final IntFunction<BinaryStorage> storages;
  private final int maxBlockRows;
  private final BlockSchema schema;

  private interface RuleWriter {
    PartitionRule write(GuardedMemory memory);
  }

  /**
   * @param storages by the index of a column of binary
   */
  public Partitioning(
      String name, TestTable table, IntFunction<BinaryStorage> storages, int maxBlockRows) {
    this.name = name;
    this.table = table;
    this.storages = storages;
    this.maxBlockRows = maxBlockRows;
    schema =
        new BlockSchema(
            table.columns().stream().map(column -> column.type.width).toList(),
            table.columns().size());
  }

  public Partitioning(String name, TestTable table, BinaryStorage storage) {
    this(name, table, column -> storage, Block.MAX_ROWS);
  }

  public WrittenBlocks byRandomIds(Backend backend, int partitions) {
    return byIds(
        backend, new Random(partitions).ints(table.rows(), 0, partitions).toArray(), partitions);
  }

  public WrittenBlocks byIds(Backend backend, int[] ids, int partitions) {
    return run(
        backend,
        ids,
        List.of(TestColumn.ofInts(ids)),
        memory -> new PartitionRule.IdRule(schema.columns(), partitions));
  }

  WrittenBlocks byRange(
      Backend backend, List<KeyColumn> keys, TestTable bounds, int[] expectedIds) {
    return run(
        backend,
        expectedIds,
        List.of(),
        memory -> new PartitionRule.RangeRule(keys, bounds.write(memory)));
  }

  private WrittenBlocks run(
      Backend backend, int[] ids, List<TestColumn> extraColumns, RuleWriter rule) {
    List<Block> blocks = new ArrayList<>();
    IntStream.Builder partitionOfEachRow = IntStream.builder();
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend.openSession()) {
      PartitionJob job = write(extraColumns, rule.write(memory), memory);
      long inputChecksum = memory.checksum();
      try (GuardedMemory output = new GuardedMemory()) {
        // Some calls do not ask for the ids.
        long foundIds = ids.length % 4 == 1 ? 0 : output.allocate(4L * ids.length, 4);
        long bytes =
            Scratch.bytesToPartition(ids.length, job.table().columns().size(), job.table().bytes());
        session.partition(
            new PartitionJob(
                job.table(), job.rule(), schema, job.sources(), maxBlockRows, foundIds),
            new Scratch(output.allocate(bytes, 0), bytes),
            (partition, array, length) -> {
              Block block = keep(array, length, 1 + blocks.size() % 8);
              blocks.add(block);
              IntStream.range(0, block.rows()).forEach(row -> partitionOfEachRow.add(partition));
            });
        output.assertGuardsIntact();
        if (foundIds != 0) {
          assertArrayEquals(ids, GuardedMemory.ints(foundIds, ids.length), name + ": ids");
        }
      } catch (DeviceException e) {
        assertEquals(List.of(), blocks, name + ": the sink had blocks before a failure");
        throw e;
      }
      assertEquals(inputChecksum, memory.checksum(), name + ": the input changed");
    }
    assertArrayEquals(
        IntStream.of(ids).sorted().toArray(),
        partitionOfEachRow.build().toArray(),
        name + ": partitions");
    int[] grouped =
        TestTable.stablySorted(
            IntStream.range(0, ids.length), Comparator.comparingInt(row -> ids[row]));
    WrittenBlocks written = new WrittenBlocks(name, schema, table.select(grouped), blocks);
    written.assertHostReadsThem();
    return written;
  }

  /** Copies a block to an odd place among garbage, and checks its limits and its encodings. */
  private Block keep(byte[] array, int length, int start) {
    byte[] copy = new byte[start + length + Block.SLACK_BYTES];
    Arrays.fill(copy, (byte) -1);
    System.arraycopy(array, 0, copy, start, length);
    Block block = new Block(copy, start, schema);
    assertEquals(length, block.length(), name);
    assertTrue(block.rows() > 0 && block.rows() <= Math.min(maxBlockRows, Block.MAX_ROWS), name);
    assertTrue(block.rows() == 1 || block.rowBytes() <= Block.MAX_ROW_BYTES, name);
    for (int c = 0; c < schema.columns(); c++) {
      assertEquals(
          schema.width(c) == Column.VARIABLE ? storages.apply(c).encoding : Encoding.NUMBERS,
          block.column(c).encoding(),
          name);
    }
    return block;
  }

  private PartitionJob write(
      List<TestColumn> extraColumns, PartitionRule rule, GuardedMemory memory) {
    List<SourceColumn> sources = new ArrayList<>();
    for (TestColumn column : table.columns()) {
      sources.add(
          column.type == ValueType.BYTES
              ? writeBinary(column, storages.apply(sources.size()), memory)
              : SourceColumn.plain(write(column, memory)));
    }
    List<Column> columns =
        Stream.concat(
                sources.stream().map(SourceColumn::column),
                extraColumns.stream().map(column -> write(column, memory)))
            .toList();
    return new PartitionJob(
        new Table(table.rows(), columns), rule, schema, sources, maxBlockRows, 0);
  }

  private Column write(TestColumn column, GuardedMemory memory) {
    return new TestTable(table.rows(), List.of(column)).write(memory).column(0);
  }

  private SourceColumn writeBinary(TestColumn column, BinaryStorage storage, GuardedMemory memory) {
    if (!storage.hasIds) {
      return storage.source(write(column, memory), null);
    }
    Map<ByteBuffer, Integer> entries = new LinkedHashMap<>();
    byte[][] ids =
        Arrays.stream(column.values)
            .map(value -> entries.computeIfAbsent(ByteBuffer.wrap(value), key -> entries.size()))
            .map(ValueType.UINT16::of)
            .toArray(byte[][]::new);
    TestColumn binaries =
        TestColumn.of(
            ValueType.BYTES,
            entries.keySet().stream().map(ByteBuffer::array).toArray(byte[][]::new));
    return storage.source(
        write(column.withValues(ValueType.UINT16, ids), memory),
        new BinaryDictionary(entries.size(), binaries.write(memory, 0)));
  }
}
