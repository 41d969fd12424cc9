package dev.sortie.kernels.internal.cpu.table;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.block.BlockCuts;
import dev.sortie.kernels.internal.block.BlockEncoder;
import dev.sortie.kernels.internal.block.Encoding;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.cpu.sort.Partition;
import dev.sortie.kernels.internal.cpu.sort.RangeSearch;
import dev.sortie.kernels.internal.table.BlockSink;
import dev.sortie.kernels.internal.table.PartitionJob;
import dev.sortie.kernels.internal.table.PartitionRule;
import dev.sortie.kernels.internal.table.Scratch;
import java.util.List;

/**
 * Groups rows in one counting pass, and encodes each group. Numbers are scattered first, a column
 * at a time, which reads in order and writes to one cache line for each partition. Binaries are
 * gathered straight into their blocks.
 */
final class CpuPartitioner {
  private final PartitionJob job;
  private final int rows;
  private final int[] ends;

  /** For each row, its place among the grouped rows. */
  private final long places;

  /** The inverse of the places, or 0 if no column needs it. */
  private final long order;

  /** For each column, its values in their places, or 0 if they are binaries. */
  private final long[] scattered;

  /** Each row's bytes as Spark's, in its place, or 0 if all have the same. */
  private final long sizes;

  private long free;

  CpuPartitioner(PartitionJob job, Scratch scratch) {
    this.job = job;
    rows = job.table().rows();
    free = scratch.address();
    places = take(4L * rows);
    long ids = findIds();
    if (job.ids() != 0) {
      Memory.copy(ids, job.ids(), 4L * rows);
    }
    ends = Partition.place(ids, rows, job.rule().partitions(), places);
    List<SourceColumn> sources = job.sources();
    sizes =
        sources.stream().allMatch(source -> source.encoding() == Encoding.NUMBERS)
            ? 0
            : measureRows();
    boolean gathers =
        sources.stream()
            .map(SourceColumn::column)
            .anyMatch(column -> column.isVariable() || column.validity() != 0);
    order = gathers ? take(4L * rows) : 0;
    if (gathers) {
      Partition.invert(places, rows, order);
    }
    scattered =
        sources.stream()
            .map(SourceColumn::column)
            .mapToLong(column -> column.isVariable() ? 0 : scatter(column.values(), column.width()))
            .toArray();
  }

  private long take(long bytes) {
    long address = free;
    free += (bytes + Column.PADDING + 63) & -64;
    return address;
  }

  private long findIds() {
    if (job.rule() instanceof PartitionRule.RangeRule range) {
      new RangeSearch(job.table(), range.keys(), range.bounds()).findPartitions(places, free);
      return places;
    }
    return job.table().column(((PartitionRule.IdRule) job.rule()).column()).values();
  }

  private long scatter(long values, int width) {
    long to = take((long) width * rows);
    Partition.scatter(values, width, places, rows, to);
    return to;
  }

  private long measureRows() {
    long inInputOrder = take(4L * rows);
    SourceColumn.measureRows(job.schema(), job.sources(), 0, rows, inInputOrder);
    return scatter(inInputOrder, 4);
  }

  void write(BlockEncoder encoder, BlockSink sink) {
    for (int partition = 0, from = 0; partition < ends.length; partition++) {
      while (from < ends[partition]) {
        int to = BlockCuts.next(sizes, job.schema(), from, ends[partition], job.maxBlockRows());
        encoder.begin(order, from, to);
        for (int i = 0; i < scattered.length; i++) {
          SourceColumn source = job.sources().get(i);
          encoder.add(
              source,
              scattered[i] == 0 ? 0 : scattered[i] + (long) source.column().width() * from,
              true);
        }
        encoder.finish(job.schema());
        sink.accept(partition, encoder.buffer(), encoder.length());
        from = to;
      }
    }
  }
}
