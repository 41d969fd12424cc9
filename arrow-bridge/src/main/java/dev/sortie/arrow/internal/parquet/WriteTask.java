package dev.sortie.arrow.internal.parquet;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.task.TaskSlab;

/** What the files that one task writes have in common. */
public record WriteTask(GpuWorkspace gpu, RowGroupMemory rowGroups, WriteStatistics statistics) {
  public WriteTask(
      TaskSlab memory,
      BackendChoice backend,
      RowGroupMemory rowGroups,
      WriteStatistics statistics) {
    this(new GpuWorkspace(memory, backend, statistics), rowGroups, statistics);
  }
}
