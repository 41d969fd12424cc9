package dev.sortie.arrow.internal.parquet;

import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.kernels.internal.parquet.PageLayout;
import dev.sortie.kernels.internal.table.DevicePageEncoder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one task's files take turns with to have a GPU make their pages: the end of the task's slab,
 * which holds two calls' rows and one call's pages.
 */
public final class GpuWorkspace {
  /** Of a call's rows. Much less would leave the GPU waiting for its launches. */
  static final long AMPLE_CALL_BYTES = 4 << 20;

  private static final long LEAST_WANTED_BYTES = 8 << 20;
  private static final long MOST_WANTED_BYTES = 64 << 20;

  /** A byte takes the CPU so many times as long to encode as to sort. */
  private static final int ENCODING_COST = 12;

  private final TaskSlab memory;
  private final BackendChoice choice;
  private final WriteStatistics statistics;
  private final PageSizeForecast forecast = new PageSizeForecast();
  private @Nullable BackendCalls calls;
  private TaskSlab.@Nullable SlabEnd buffers;
  private boolean isLent;

  GpuWorkspace(TaskSlab memory, BackendChoice choice, WriteStatistics statistics) {
    this.memory = memory;
    this.choice = choice;
    this.statistics = statistics;
  }

  /** Empty without a GPU, if calls would be too small for one, or if another file has the feed. */
  Optional<EncoderFeed> lend(PageLayout layout, CpuFeed cpu, int firstRowBytes) {
    if (calls == null) {
      calls = new BackendCalls(memory.devices(), choice, statistics.operator);
    }
    if (isLent || !calls.hasGpu()) {
      return Optional.empty();
    }
    // Leaves some of the budget for dictionaries, and for rows whose pages need more than usual.
    long mostCallBytes =
        calls.gpu().deviceMemory().budget() / (2 * DevicePageEncoder.DEVICE_BYTES_PER_ROW_BYTE);
    if (buffers == null) {
      long pageBytes = 5L * layout.pageRows() * firstRowBytes / 4;
      long callBytes = Math.max(LEAST_WANTED_BYTES, Math.min(MOST_WANTED_BYTES, pageBytes));
      synchronized (memory) {
        long bytes = Math.min(3 * Math.min(callBytes, mostCallBytes), memory.slabLimit() / 2);
        buffers = isWorthGpu(calls, bytes / 3) ? memory.setAside(bytes).orElse(null) : null;
      }
    }
    if (buffers == null) {
      return Optional.empty();
    }
    isLent = true;
    PageCalls pageCalls = new PageCalls(calls, layout, buffers, mostCallBytes, statistics);
    return Optional.of(
        new GpuFeed(
            layout, cpu, pageCalls, forecast, choice == BackendChoice.GPU, () -> isLent = false));
  }

  static boolean isWorthGpu(BackendCalls calls, long rowBytes) {
    return calls.isWorthGpu(0, ENCODING_COST * rowBytes);
  }
}
