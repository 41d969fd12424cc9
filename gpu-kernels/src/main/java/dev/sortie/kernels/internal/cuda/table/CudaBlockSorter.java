package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.driver.DeviceWork;
import dev.sortie.kernels.internal.cuda.sort.CudaRowSort;
import dev.sortie.kernels.internal.cuda.sort.RowKeys;
import dev.sortie.kernels.internal.order.GroupCut;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.BlockSorter;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a run's blocks into columns, sorts by those that are keys, and gathers rows from them.
 */
final class CudaBlockSorter implements BlockSorter {
  private static final int SMALLEST_TRANSFER_BYTES = 256;

  private final DeviceMeter meter;

  CudaBlockSorter(DeviceMeter meter) {
    this.meter = meter;
  }

  /** The table stays, while the blocks, the sort and the rows use the same memory in turn. */
  @Override
  public long deviceBytes(BlockSchema schema, RunSize size) {
    long sorting = (long) CudaBackend.SORTING_ROW_BYTES * size.rows();
    long building = (long) Integer.BYTES * size.rows() + RowPieces.deviceBytes(size);
    return DecodedRun.tableBytes(schema, size)
        + Math.max(DecodedRun.uploadedBytes(schema, size), Math.max(sorting, building))
        + (long) CudaBackend.COLUMN_BYTES * schema.columns()
        + CudaBackend.FIXED_BYTES;
  }

  @Override
  public void sort(
      BlockSchema schema,
      RunSize size,
      BlockSupply blocks,
      List<KeyColumn> keys,
      @Nullable GroupCut groups,
      Scratch transfer,
      RowSink sink) {
    transfer.require(SMALLEST_TRANSFER_BYTES);
    if (size.rowBytes() > MAX_BYTES
        || size.binaryBytes() > MAX_BYTES
        || size.rows() > Table.MAX_ROWS) {
      throw new IllegalArgumentException("Too much for one call: " + size);
    }
    RowPieces.RowPiece last =
        meter.call(
            deviceBytes(schema, size),
            work -> {
              DecodedRun run = new DecodedRun(work, schema, size);
              DeviceColumns columns = run.decode(blocks, meter, transfer);
              long order = order(work, run, keys, size.rows());
              int count =
                  groups == null
                      ? size.rows()
                      : new CudaGroupCut(work, run.columns(), order, size.rows())
                          .keep(groups, keys);
              return new RowPieces(work, run, columns, order, count)
                  .download(meter, transfer, sink);
            });
    last.give(sink, transfer, true);
  }

  private static long order(DeviceWork work, DecodedRun run, List<KeyColumn> keys, int rows) {
    long order = work.take((long) Integer.BYTES * rows);
    if (keys.isEmpty()) {
      work.countUp(order, rows);
      return order;
    }
    long mark = work.mark();
    RowKeys rowKeys = new RowKeys(work, run.columns(), keys, rows, run.hasLongBinaries(keys));
    new CudaRowSort(work, rowKeys, rows).all(order);
    work.release(mark);
    return order;
  }
}
