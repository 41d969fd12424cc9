package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.PackedIntegers;
import dev.sortie.kernels.internal.block.StoredColumn;
import dev.sortie.kernels.internal.cuda.driver.BufferedUpload;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.driver.Kernel;
import dev.sortie.kernels.internal.cuda.driver.KernelStruct;
import dev.sortie.kernels.internal.cuda.sort.RowKeys;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.BlockSorter.BlockSupply;
import dev.sortie.kernels.internal.table.BlockSorter.RunSize;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The blocks of a run, which decode.cuh turns into one table on the device. */
final class DecodedRun {
  /** These two are the sizes of StoredColumn and StoredBlock in decode.cuh, in slots. */
  private static final int COLUMN_SLOTS = 8;

  private static final int BLOCK_SLOTS = 2;

  /** Of each buffer, which is also followed by as many readable bytes. */
  private static final int ALIGNMENT = 16;

  private final DeviceWork work;
  private final BlockSchema schema;
  private final RunSize size;
  private final long[] columnSlots;
  private final long[] blockSlots;
  private final long[] binaryBytes;
  private final boolean[] hasNulls;
  private final List<Column> columns = new ArrayList<>();
  private int blocks;
  private int rows;
  private long storedBytes;
  private long rowBytes;
  private long allBinaryBytes;
  private boolean hasHugeRow;

  DecodedRun(DeviceWork work, BlockSchema schema, RunSize size) {
    this.work = work;
    this.schema = schema;
    this.size = size;
    columnSlots = new long[COLUMN_SLOTS * schema.columns()];
    blockSlots = new long[BLOCK_SLOTS * size.blocks()];
    binaryBytes = new long[schema.columns()];
    hasNulls = new boolean[schema.columns()];
  }

  /** What the table keeps, if every column has nulls. */
  static long tableBytes(BlockSchema schema, RunSize size) {
    long bytes = size.binaryBytes();
    for (int width : schema.widths()) {
      bytes += validityBytes(size.rows()) + fixedBytes(width, size.rows()) + 2 * ALIGNMENT;
    }
    return bytes;
  }

  /** What the blocks take until they are decoded. */
  static long uploadedBytes(BlockSchema schema, RunSize size) {
    long slots = (long) COLUMN_SLOTS * schema.columns() + BLOCK_SLOTS + 1;
    return size.storedBytes() + Long.BYTES * slots * size.blocks();
  }

  private static long validityBytes(int rows) {
    return padded(DeviceWork.divideUp(rows, Byte.SIZE));
  }

  /** Of the offsets or the numbers. */
  private static long fixedBytes(int width, int rows) {
    return padded(width == Column.VARIABLE ? Integer.BYTES * (rows + 1L) : (long) width * rows);
  }

  private static long padded(long bytes) {
    return DeviceWork.roundUp(bytes + ALIGNMENT, ALIGNMENT);
  }

  /** Uploads the blocks and queues their decoding, after which their own memory is free again. */
  DeviceColumns decode(BlockSupply supply, DeviceMeter meter, Scratch transfer) {
    long table = work.take(tableBytes(schema, size));
    long list = work.take((long) DeviceColumns.COLUMN_BYTES * schema.columns());
    long mark = work.mark();
    BufferedUpload upload =
        new BufferedUpload(work, meter, transfer, work.take(uploadedBytes(schema, size)));
    for (int i = 0; i < size.blocks(); i++) {
      supply.read(i, block -> add(block, upload));
    }
    if (blocks != size.blocks() || rows != size.rows()) {
      throw notTheRun();
    }
    long blockList = upload.position();
    upload.append(blockSlots, 0, (long) Long.BYTES * blockSlots.length);
    upload.finish();

    DeviceColumns decoded = new DeviceColumns(schema, list, rows);
    if (schema.columns() > 0) {
      layOut(table);
      KernelStruct entries = new KernelStruct();
      columns.forEach(column -> entries.add(DeviceColumns.slots(column.validity(), column, 0)));
      work.put(entries, list);
      work.launch(
          Kernel.DECODE_COLUMNS,
          Math.multiplyExact(blocks, schema.columns()),
          decoded.all().add(blockList));
    }
    work.release(mark);
    return decoded;
  }

  private void add(Block block, BufferedUpload upload) {
    for (int c = 0; c < schema.columns(); c++) {
      StoredColumn stored = block.column(c);
      describe(stored, block.start(), c);
      binaryBytes[c] += stored.binaryBytes();
      allBinaryBytes += stored.binaryBytes();
      hasNulls[c] |= stored.validity() != 0;
    }
    blockSlots[BLOCK_SLOTS * blocks] = upload.position();
    blockSlots[BLOCK_SLOTS * blocks + 1] = KernelStruct.halves(rows, block.rows());
    blocks++;
    rows += block.rows();
    storedBytes += block.length();
    rowBytes += block.rowBytes();
    hasHugeRow |= block.rowBytes() > Block.MAX_ROW_BYTES;
    if (storedBytes > size.storedBytes()
        || rowBytes > size.rowBytes()
        || allBinaryBytes > size.binaryBytes()) {
      throw notTheRun();
    }
    upload.append(columnSlots, 0, (long) Long.BYTES * columnSlots.length);
    // The block's slack aligns the next one's descriptors.
    upload.append(block.array(), block.start(), DeviceWork.roundUp(block.length(), Long.BYTES));
  }

  private IllegalArgumentException notTheRun() {
    return new IllegalArgumentException("The blocks do not add up to " + size);
  }

  @SuppressWarnings("EnumOrdinal") // It is the stored form.
  private void describe(StoredColumn stored, int origin, int column) {
    int at = COLUMN_SLOTS * column;
    describe(stored.integers(), origin, at);
    describe(Objects.requireNonNullElse(stored.more(), stored.integers()), origin, at + 2);
    int validity = stored.validity() == 0 ? 0 : stored.validity() - origin;
    columnSlots[at + 4] = KernelStruct.halves(stored.encoding().ordinal(), validity);
    columnSlots[at + 5] = KernelStruct.halves(stored.binary() - origin, stored.entries());
    columnSlots[at + 6] = KernelStruct.halves(stored.symbols() - origin, stored.codes() - origin);
    columnSlots[at + 7] = binaryBytes[column];
  }

  private void describe(PackedIntegers integers, int origin, int at) {
    columnSlots[at] = integers.base();
    columnSlots[at + 1] = KernelStruct.halves(integers.start() - origin, integers.bits());
  }

  /** The buffers that must be zeroed follow all the others. */
  private void layOut(long table) {
    long zeroed =
        table + schema.widths().stream().mapToLong(width -> fixedBytes(width, rows)).sum();
    long fixed = table;
    long end = zeroed;
    for (int c = 0; c < schema.columns(); c++) {
      int width = schema.width(c);
      long validity = hasNulls[c] ? end : 0;
      end += hasNulls[c] ? validityBytes(rows) : 0;
      if (width == Column.VARIABLE) {
        columns.add(new Column(width, validity, fixed, end));
        end += padded(binaryBytes[c]);
      } else {
        columns.add(new Column(width, validity, 0, fixed));
      }
      fixed += fixedBytes(width, rows);
    }
    if (end > zeroed) {
      work.stream().zero(zeroed, end - zeroed);
    }
  }

  /** With device addresses. */
  List<Column> columns() {
    return columns;
  }

  long rowBytes() {
    return rowBytes;
  }

  /** Whether a row is larger than any block of several. */
  boolean hasHugeRow() {
    return hasHugeRow;
  }

  boolean hasLongBinaries(List<KeyColumn> keys) {
    return keys.stream()
        .anyMatch(key -> binaryBytes[key.column()] > (long) RowKeys.LONG_BINARY_BYTES * rows);
  }
}
