package dev.sortie.kernels.internal.cpu.table;

import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.cpu.sort.CpuRadixSort;
import dev.sortie.kernels.internal.cpu.sort.CpuRowSort;
import dev.sortie.kernels.internal.cpu.sort.FewValues;
import dev.sortie.kernels.internal.cpu.sort.Words;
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

/**
 * Sorts words that hold a row's number below as much of its keys as fits. The scratch holds the
 * words, and as many to spare.
 */
final class CpuSession implements Session {
  private final CpuRadixSort radix = new CpuRadixSort();
  private final BlockEncoder encoder = new BlockEncoder();

  @Override
  public void order(Table table, List<KeyColumn> keys, int count, Scratch scratch) {
    int rows = table.rows();
    if (count < 0 || count > rows) {
      throw new IllegalArgumentException("count must be from 0 to " + rows + ", but is " + count);
    }
    scratch.require(Scratch.bytesToOrder(rows));
    if (count > 0
        && !FewValues.order(table, keys, scratch.address(), scratch.address() + 8L * rows)) {
      CpuRowSort sort = rowSort(table, keys, scratch);
      sort.sort(0, rows, count);
      sort.writeOrder(0, count, scratch.address());
    }
  }

  @Override
  public void merge(Table table, List<KeyColumn> keys, int[] runEnds, Scratch scratch) {
    scratch.require(Scratch.bytesToOrder(table.rows()));
    int[] starts = new int[runEnds.length + 1];
    System.arraycopy(runEnds, 0, starts, 1, runEnds.length);
    CpuRowSort sort = rowSort(table, keys, scratch);
    sort.merge(starts);
    sort.writeOrder(0, table.rows(), scratch.address());
  }

  private CpuRowSort rowSort(Table table, List<KeyColumn> keys, Scratch scratch) {
    Words.countFrom(0, scratch.address(), table.rows());
    return new CpuRowSort(
        table, keys, radix, scratch.address(), scratch.address() + 8L * table.rows());
  }

  @Override
  public void partition(PartitionJob job, Scratch scratch, BlockSink sink) {
    Table table = job.table();
    scratch.require(Scratch.bytesToPartition(table.rows(), table.columns().size(), table.bytes()));
    new CpuPartitioner(job, scratch).write(encoder, sink);
  }

  @Override
  public Optional<BlockSorter> blockSorter() {
    return Optional.empty();
  }

  @Override
  public Optional<DevicePageEncoder> pageEncoder(PageLayout layout, Scratch transfer) {
    return Optional.empty();
  }

  @Override
  public DeviceUse deviceUse() {
    return new DeviceUse(0, 0, 0);
  }

  @Override
  public void close() {}
}
