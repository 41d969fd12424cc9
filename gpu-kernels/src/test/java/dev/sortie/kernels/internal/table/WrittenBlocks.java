package dev.sortie.kernels.internal.table;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.GuardedMemory;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.TestColumn;
import dev.sortie.kernels.internal.TestTable;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.ColumnDecoder;
import dev.sortie.kernels.internal.block.RowBuilder;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.BlockSorter.RunSize;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Blocks, on which each of their readers can be checked.
 *
 * @param table what they must hold, one after another
 */
public record WrittenBlocks(String name, BlockSchema schema, TestTable table, List<Block> blocks) {
  private static final int WINDOW_SPARE_BYTES = 256;

  /** These blocks and then others with the same columns. */
  public WrittenBlocks plus(WrittenBlocks others) {
    return new WrittenBlocks(
        name,
        schema,
        table.plus(others.table),
        Stream.concat(blocks.stream(), others.blocks.stream()).toList());
  }

  public void read(int index, Consumer<Block> reader) {
    reader.accept(blocks.get(index));
  }

  public List<Integer> rowCounts() {
    return blocks.stream().map(Block::rows).toList();
  }

  public RunSize size() {
    long binaryBytes = 0;
    for (Block block : blocks) {
      for (int c = 0; c < schema.columns(); c++) {
        binaryBytes += block.column(c).binaryBytes();
      }
    }
    return new RunSize(
        blocks.size(),
        table.rows(),
        blocks.stream().mapToLong(Block::length).sum(),
        blocks.stream().mapToLong(Block::rowBytes).sum(),
        binaryBytes);
  }

  void assertHostReadsThem() {
    assertRowBuilderReadsThem();
    assertColumnDecoderReadsThem();
  }

  private void assertRowBuilderReadsThem() {
    RowBuilder builder = new RowBuilder(schema);
    int row = 0;
    for (Block block : blocks) {
      int[] lengths = builder.measure(block);
      byte[] built = new byte[8 + block.rowBytes() + 8];
      Arrays.fill(built, (byte) -1);
      builder.write(0, block.rows(), built, 8);
      int at = 8;
      for (int i = 0; i < block.rows(); at += lengths[i++]) {
        assertRow(row++, Arrays.copyOfRange(built, at, at + lengths[i]));
      }
      assertEquals(8 + block.rowBytes(), at, name);
      assertEquals(-1, Memory.getLong(built, 0) & Memory.getLong(built, at), name);
    }
    assertEquals(table.rows(), row, name);
  }

  private void assertRow(int row, byte[] found) {
    assertArrayEquals(
        ExpectedRows.of(table, schema.rowColumns(), row), found, () -> name + ": row " + row);
  }

  private void assertColumnDecoderReadsThem() {
    ColumnDecoder decoder = new ColumnDecoder();
    try (GuardedMemory memory = new GuardedMemory()) {
      List<Column> columns = new ArrayList<>();
      for (int c = 0; c < schema.columns(); c++) {
        columns.add(emptyColumn(c, memory));
        int row = 0;
        for (Block block : blocks) {
          decoder.append(block, c, columns.get(c), row);
          row += block.rows();
        }
      }
      memory.assertGuardsIntact();
      table.assertEqualTo(new Table(table.rows(), columns), name);
      assertRowBuilderReads(new Table(table.rows(), columns));
    }
  }

  /** In pieces that start within a byte of validity. */
  private void assertRowBuilderReads(Table columns) {
    RowBuilder builder = new RowBuilder(schema);
    int[] lengths = builder.measure(columns, Map.of());
    for (int from = 0, to; from < columns.rows(); from = to) {
      to = Math.min(columns.rows(), from + 131);
      byte[] built = new byte[Arrays.stream(lengths, from, to).sum()];
      Arrays.fill(built, (byte) -1);
      builder.write(from, to, built, 0);
      for (int row = from, at = 0; row < to; at += lengths[row++]) {
        assertRow(row, Arrays.copyOfRange(built, at, at + lengths[row]));
      }
    }
  }

  private Column emptyColumn(int index, GuardedMemory memory) {
    int rows = table.rows();
    long validityBytes = rows / 8L + Column.PADDING;
    long validity = memory.allocate(validityBytes, 0);
    Memory.fill(validity, validityBytes, (byte) -1);
    int width = schema.width(index);
    if (width != Column.VARIABLE) {
      return new Column(
          width, validity, 0, memory.allocate((long) width * rows + Column.PADDING, 0));
    }
    long offsets = memory.allocate(4L * (rows + 1), 0);
    Memory.putInt(offsets, 0);
    long binaryBytes = blocks.stream().mapToLong(block -> block.column(index).binaryBytes()).sum();
    return new Column(width, validity, offsets, memory.allocate(binaryBytes + Column.PADDING, 0));
  }

  /** The least that a sorter must make do with. */
  public long smallestWindow() {
    return WINDOW_SPARE_BYTES
        + blocks.stream()
            .mapToLong(block -> Math.max(block.length(), block.rowBytes() + 4L * block.rows()))
            .max()
            .orElseThrow();
  }

  /** The least in which the rows must come in one piece. */
  public long wholeWindow() {
    return Math.max(smallestWindow(), WINDOW_SPARE_BYTES + size().rowBytes() + 4L * table.rows());
  }

  /** The same blocks, with their last columns only as keys. */
  public WrittenBlocks withFields(int fields) {
    BlockSchema narrower = new BlockSchema(schema.widths(), fields);
    List<Block> copies = new ArrayList<>();
    int first = 0;
    for (Block block : blocks) {
      byte[] array = block.array().clone();
      int rowBytes =
          IntStream.range(first, first + block.rows())
              .map(row -> ExpectedRows.of(table, fields, row).length)
              .sum();
      Block.writeHeader(array, block.start(), block.rows(), rowBytes);
      copies.add(new Block(array, block.start(), narrower));
      first += block.rows();
    }
    WrittenBlocks narrowed = new WrittenBlocks(name, narrower, table, copies);
    narrowed.assertRowBuilderReadsThem();
    return narrowed;
  }

  /** Returns the number of pieces in which the rows came. */
  public int assertSortedBy(Backend backend, List<KeyColumn> keys, long windowBytes) {
    return assertSortedBy(backend, keys, null, windowBytes);
  }

  /** The same, for the rows that the host's cut keeps. */
  public int assertSortedBy(
      Backend backend, List<KeyColumn> keys, GroupCut groups, long windowBytes) {
    int[] order = groups == null ? table.order(keys) : keptBy(groups, keys);
    List<Boolean> lastFlags = new ArrayList<>();
    int[] seen = {0};
    try (GuardedMemory memory = new GuardedMemory();
        Session session = backend.openSession()) {
      Scratch window = new Scratch(memory.allocate(windowBytes, 0), windowBytes);
      // Only copies of pinned memory wait in a stream, where a window that is reused too early
      // shows.
      backend.pin(window.address(), windowBytes);
      try {
        BlockSorter sorter = session.blockSorter().orElseThrow();
        sorter.sort(
            schema,
            size(),
            this::read,
            keys,
            groups,
            window,
            (ends, rows, count, isLast) -> {
              lastFlags.add(isLast);
              int start = 0;
              for (int end : GuardedMemory.ints(ends, count)) {
                assertTrue(rows % 8 == 0 && rows + end <= window.address() + windowBytes, name);
                byte[] row = new byte[end - start];
                Memory.copy(rows + start, row, 0, row.length);
                assertRow(order[seen[0]++], row);
                start = end;
              }
            });
        assertEquals(sorter.deviceBytes(schema, size()), session.deviceUse().peakBytes(), name);
      } finally {
        backend.unpin(window.address());
      }
      memory.assertGuardsIntact();
    }
    assertEquals(order.length, seen[0], name);
    assertEquals(lastFlags.size() - 1, lastFlags.indexOf(true), name);
    return lastFlags.size();
  }

  private int[] keptBy(GroupCut groups, List<KeyColumn> keys) {
    int[] all = table.order(keys);
    try (GuardedMemory memory = new GuardedMemory()) {
      long order = TestColumn.ofInts(all).write(memory, 0).values();
      int kept = groups.keep(table.write(memory), keys, order, all.length);
      assertTrue(kept < all.length, "nothing was dropped");
      return GuardedMemory.ints(order, kept);
    }
  }
}
