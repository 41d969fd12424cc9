package dev.sortie.arrow.internal.task;

import dev.sortie.arrow.internal.device.BackendCalls;
import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.memory.SlabPool.Slab;
import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.store.BlockStore;

/**
 * What one operator works with in one task.
 *
 * @param maxRunRows the most rows in a run, whatever memory allows
 */
public record OperatorContext(
    TaskSlab memory,
    BlockStore store,
    OperatorStatistics statistics,
    BackendChoice backend,
    int maxRunRows) {
  public Engine engine() {
    return memory.engine();
  }

  public BackendCalls newBackendCalls() {
    return new BackendCalls(memory.devices(), backend, statistics);
  }

  /** As {@link TaskSlab#claim}. */
  public Slab claimSlab(long bytes) {
    statistics.peakNativeBytes = Math.max(statistics.peakNativeBytes, bytes);
    return memory.claim(bytes);
  }

  public void countCall(BackendCalls.CallOutcome outcome) {
    statistics.gpuRuns += outcome == BackendCalls.CallOutcome.ON_GPU ? 1 : 0;
    statistics.cpuRuns += outcome == BackendCalls.CallOutcome.ON_CPU ? 1 : 0;
  }
}
