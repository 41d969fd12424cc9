package dev.sortie.kernels.internal.bench;

import dev.sortie.kernels.internal.Column;
import dev.sortie.kernels.internal.Memory;
import dev.sortie.kernels.internal.Table;
import dev.sortie.kernels.internal.block.Block;
import dev.sortie.kernels.internal.block.BlockSchema;
import dev.sortie.kernels.internal.block.SourceColumn;
import dev.sortie.kernels.internal.cpu.table.CpuBackend;
import dev.sortie.kernels.internal.cuda.table.CudaBackend;
import dev.sortie.kernels.internal.order.KeyColumn;
import dev.sortie.kernels.internal.table.Backend;
import dev.sortie.kernels.internal.table.PartitionJob;
import dev.sortie.kernels.internal.table.PartitionRule;
import dev.sortie.kernels.internal.table.Scratch;
import dev.sortie.kernels.internal.table.Session;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Times the calls that Spark's tasks make, on each back end and with every core making them, to
 * show from how many rows the GPU is worth its copies.
 */
final class Crossovers {
  private static final int PARTITIONS = 200;
  private static final int MOST_ROWS = 1 << 18;
  private static final int CALLS = 15;
  private static final int WARMING_ROWS = 1 << 12;
  private static final int WARMING_CALLS = 300;
  private static final List<KeyColumn> KEYS =
      List.of(new KeyColumn(0, KeyColumn.Kind.SIGNED, false, true));

  private enum TimedCall {
    SORT,
    PARTITION
  }

  private Crossovers() {}

  static void run() {
    int threads = Runtime.getRuntime().availableProcessors();
    System.out.printf("Microseconds a call, with %d threads calling%n", threads);
    System.out.printf("%-10s %8s %8s %9s %9s%n", "Work", "Longs", "Rows", "CPU", "GPU");
    try (Backend cpu = new CpuBackend();
        Backend gpu = CudaBackend.open(0, 0)) {
      for (int columns : new int[] {2, 16}) {
        List<Task> tasks =
            IntStream.range(0, threads).mapToObj(i -> new Task(columns, gpu)).toList();
        for (TimedCall work : TimedCall.values()) {
          micros(tasks, cpu, work, WARMING_ROWS, WARMING_CALLS);
          micros(tasks, gpu, work, WARMING_ROWS, WARMING_CALLS);
          for (int rows = 1 << 10; rows <= MOST_ROWS; rows *= 2) {
            double onCpu = micros(tasks, cpu, work, rows, CALLS);
            long expected = tasks.get(0).fingerprint;
            double onGpu = micros(tasks, gpu, work, rows, CALLS);
            if (tasks.get(0).fingerprint != expected) {
              throw new IllegalStateException("The back ends disagree on " + rows + " rows");
            }
            System.out.printf(
                Locale.ROOT, "%-10s %8d %8d %9.0f %9.0f%n", work, columns, rows, onCpu, onGpu);
          }
        }
        tasks.forEach(task -> task.free(gpu));
      }
    }
  }

  private static double micros(
      List<Task> tasks, Backend backend, TimedCall work, int rows, int calls) {
    long[] nanos =
        tasks.parallelStream()
            .flatMapToLong(task -> Arrays.stream(task.time(backend, work, rows, calls)))
            .sorted()
            .toArray();
    return nanos[nanos.length / 2] / 1e3;
  }

  /** One thread's pinned memory: bounds, columns of random longs, and scratch. */
  private static final class Task {
    private static final long COLUMN_BYTES = 8L * MOST_ROWS + 64;

    private final long allocation;
    private final long start;
    private final Table bounds;
    private final List<Column> columns;
    private final Scratch scratch;

    /** Of the last call's order, or of its blocks' partitions and sizes. */
    private long fingerprint;

    Task(int columnCount, Backend gpu) {
      long scratchBytes =
          Scratch.bytesToPartition(MOST_ROWS, columnCount, columnCount * COLUMN_BYTES);
      long tableBytes = (1 + columnCount) * COLUMN_BYTES;
      allocation = Memory.allocate(tableBytes + scratchBytes + 8192);
      start = (allocation + 4095) & -4096;
      if (!gpu.pin(start, tableBytes + scratchBytes)) {
        throw new IllegalStateException("Could not pin host memory");
      }
      bounds = new Table(PARTITIONS - 1, List.of(column(0)));
      for (int i = 1; i < PARTITIONS; i++) {
        Memory.putLong(start + 8L * (i - 1), (i - PARTITIONS / 2) * (Long.MAX_VALUE / 100));
      }
      columns = IntStream.rangeClosed(1, columnCount).mapToObj(this::column).toList();
      scratch = new Scratch(start + tableBytes, scratchBytes);
    }

    private Column column(int index) {
      return new Column(Long.BYTES, 0, 0, start + index * COLUMN_BYTES);
    }

    long[] time(Backend backend, TimedCall work, int rows, int calls) {
      long[] nanos = new long[calls];
      Table table = new Table(rows, columns);
      PartitionJob job =
          new PartitionJob(
              table,
              new PartitionRule.RangeRule(KEYS, bounds),
              new BlockSchema(Collections.nCopies(columns.size(), Long.BYTES), columns.size()),
              columns.stream().map(SourceColumn::plain).toList(),
              Block.MAX_ROWS,
              0);
      try (Session session = backend.openSession()) {
        for (int call = 0; call < calls; call++) {
          fill(rows);
          fingerprint = 0;
          long begin = System.nanoTime();
          if (work == TimedCall.SORT) {
            session.order(table, KEYS, rows, scratch);
          } else {
            session.partition(
                job, scratch, (partition, block, length) -> note((long) partition << 32 | length));
          }
          nanos[call] = System.nanoTime() - begin;
        }
      }
      for (int row = 0; work == TimedCall.SORT && row < rows; row++) {
        note(Memory.getInt(scratch.address() + 4L * row));
      }
      return nanos;
    }

    private void fill(int rows) {
      SplittableRandom random = new SplittableRandom(rows);
      for (Column column : columns) {
        for (int row = 0; row < rows; row++) {
          Memory.putLong(column.values() + 8L * row, random.nextLong());
        }
      }
    }

    private void note(long value) {
      fingerprint = 31 * fingerprint + value;
    }

    void free(Backend gpu) {
      gpu.unpin(start);
      Memory.free(allocation);
    }
  }
}
