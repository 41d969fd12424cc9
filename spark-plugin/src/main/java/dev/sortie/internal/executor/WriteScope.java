package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.device.BackendChoice;
import dev.sortie.arrow.internal.parquet.RowGroupMemory;
import dev.sortie.arrow.internal.parquet.WriteStatistics;
import dev.sortie.arrow.internal.parquet.WriteTask;
import dev.sortie.arrow.internal.store.ExecutionMemory;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.TaskCompletionListener;
import scala.collection.immutable.Map;

/**
 * One task's write. However the task ends, it frees what its files hold and reports its metrics.
 */
public final class WriteScope {
  private final WriteTask context;
  private final Set<Runnable> cleanUps = new HashSet<>();

  public WriteScope(TaskContext task, BackendChoice backend, Map<String, SQLMetric> metrics) {
    ExecutorState.TaskResources shared = ExecutorState.get().resources(task);
    WriteStatistics statistics = new WriteStatistics();
    RowGroupMemory rowGroups =
        new RowGroupMemory(new RowGroupConsumer(task, shared.heap()), statistics.operator);
    context = new WriteTask(shared.memory(), backend, rowGroups, statistics);
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              List.copyOf(cleanUps).forEach(Runnable::run);
              ShownMetrics.record(ShownMetrics.OF_PAGES, statistics, metrics);
              ShownMetrics.record(ShownMetrics.OF_OPERATOR, statistics.operator, metrics);
              task.taskMetrics().incPeakExecutionMemory(statistics.operator.peakHeapBytes);
            });
  }

  public WriteTask context() {
    return context;
  }

  /** For a file that Spark may never close, as when closing another has failed. */
  public void addCleanUp(Runnable cleanUp) {
    cleanUps.add(cleanUp);
  }

  public void removeCleanUp(Runnable cleanUp) {
    cleanUps.remove(cleanUp);
  }

  /** Spark asks the task's other consumers to spill before it refuses this one. */
  private final class RowGroupConsumer extends MemoryConsumer implements ExecutionMemory {
    private final HeapAllowance allowance;

    RowGroupConsumer(TaskContext task, HeapAllowance allowance) {
      super(task.taskMemoryManager(), task.taskMemoryManager().pageSizeBytes(), MemoryMode.ON_HEAP);
      this.allowance = allowance;
    }

    @Override
    public long spill(long bytes, MemoryConsumer trigger) {
      return trigger == this ? 0 : context.rowGroups().surrender();
    }

    @Override
    public long acquire(long bytes) {
      return allowance.acquire(this, allowance.takeBySpilling(bytes, getUsed()));
    }

    @Override
    public void release(long bytes) {
      allowance.release(this, bytes);
    }
  }
}
