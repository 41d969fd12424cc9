package dev.sortie.kernels.internal.cuda.table;

import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.cuda.driver.DeviceMeter;
import dev.sortie.kernels.internal.cuda.parquet.CudaPageEncoder;
import dev.sortie.kernels.internal.cuda.sort.CudaRowSort;
import dev.sortie.kernels.internal.cuda.sort.RowKeys;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.table.BlockSink;
import dev.sortie.kernels.internal.table.BlockSorter;
import dev.sortie.kernels.internal.table.DevicePageEncoder;
import dev.sortie.kernels.internal.table.PartitionJob;
import dev.sortie.kernels.internal.table.Scratch;
import dev.sortie.kernels.internal.table.Session;
import java.util.List;
import java.util.Optional;
import java.util.function.ObjLongConsumer;

/** One task's calls on the GPU. */
final class CudaSession implements Session {
  private final CudaBackend backend;
  private final DeviceMeter meter;

  CudaSession(CudaBackend backend) {
    this.backend = backend;
    meter = new DeviceMeter(backend::withWork);
  }

  @Override
  public void order(Table table, List<KeyColumn> keys, int count, Scratch scratch) {
    int rows = table.rows();
    if (count < 0 || count > rows) {
      throw new IllegalArgumentException("count must be from 0 to " + rows + ", but is " + count);
    }
    list(
        table,
        keys,
        count,
        scratch,
        count == rows ? CudaRowSort::all : (sort, out) -> sort.first(count, out));
  }

  @Override
  public void merge(Table table, List<KeyColumn> keys, int[] runEnds, Scratch scratch) {
    list(table, keys, table.rows(), scratch, (sort, out) -> sort.merged(runEnds, out));
  }

  /** Uploads only the keys, and downloads only the order. */
  private void list(
      Table table,
      List<KeyColumn> keys,
      int count,
      Scratch scratch,
      ObjLongConsumer<CudaRowSort> how) {
    int rows = table.rows();
    scratch.require(Scratch.bytesToOrder(rows));
    if (rows == 1 || count == 0 || keys.isEmpty()) {
      for (int row = 0; row < count; row++) {
        Memory.putInt(scratch.address() + (long) Integer.BYTES * row, row);
      }
      return;
    }
    KeyedColumns keyed = KeyedColumns.of(keys);
    Table keyTable = new Table(rows, keyed.columns().stream().map(table::column).toList());
    meter.call(
        backend.deviceBytesToOrder(rows, keyed.columns().size(), keyTable.bytes()),
        work -> {
          DeviceTable copy = meter.copying(work, () -> DeviceTable.upload(work, keyTable));
          long order = work.take((long) Integer.BYTES * rows);
          RowKeys rowKeys =
              new RowKeys(
                  work, copy.columns(), keyed.keys(), rows, copy.hasLongBinaries(keyed.keys()));
          how.accept(new CudaRowSort(work, rowKeys, rows), order);
          work.stream().await();
          meter.copy(
              work,
              () -> work.stream().download(order, scratch.address(), (long) Integer.BYTES * count));
          return order;
        });
  }

  @Override
  public void partition(PartitionJob job, Scratch scratch, BlockSink sink) {
    Table table = job.table();
    scratch.require(Scratch.bytesToPartition(table.rows(), table.columns().size(), table.bytes()));
    new CudaPartitioner(meter, job).run(scratch, sink);
  }

  @Override
  public Optional<BlockSorter> blockSorter() {
    return Optional.of(new CudaBlockSorter(meter));
  }

  @Override
  public Optional<DevicePageEncoder> pageEncoder(PageLayout layout, Scratch transfer) {
    return Optional.of(
        new CudaPageEncoder(meter, backend.deviceMemory().budget(), layout, transfer));
  }

  @Override
  public DeviceUse deviceUse() {
    return meter.use();
  }

  @Override
  public void close() {}
}
