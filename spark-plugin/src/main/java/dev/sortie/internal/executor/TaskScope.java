package dev.sortie.internal.executor;

import dev.sortie.arrow.internal.metrics.OperatorStatistics;
import dev.sortie.arrow.internal.task.OperatorContext;
import dev.sortie.arrow.internal.task.TaskSlab;
import dev.sortie.internal.log.Log;
import dev.sortie.internal.log.QueryName;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongUnaryOperator;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.util.TaskCompletionListener;

/**
 * One operator's work on one partition. It ends when it is closed or with the task, however that
 * ends, and then frees what it holds and reports its metrics.
 */
public final class TaskScope implements AutoCloseable {
  private final TaskContext task;
  private final Deque<Runnable> cleanUps = new ArrayDeque<>();
  private final OperatorContext context;
  private final long startNanos = System.nanoTime();
  private final BudgetAdvice advice = ExecutorState.get().advice();
  private boolean closed;

  public TaskScope(TaskContext task, OperatorSetup setup) {
    this.task = task;
    ExecutorState.TaskResources shared = ExecutorState.get().resources(task);
    TaskSlab memory = shared.memory();
    OperatorStatistics statistics = new OperatorStatistics();
    SparkServices services = new SparkServices(task, memory.engine(), shared.heap(), statistics);
    context =
        new OperatorContext(
            memory, services.store, statistics, setup.backend(), setup.maxRunRows());
    onClose(() -> report(statistics, setup));
    onClose(services.store::close);
    LongUnaryOperator spiller = services.store.spiller::spill;
    shared.heap().addSpiller(spiller);
    onClose(() -> shared.heap().removeSpiller(spiller));
    task.addTaskCompletionListener((TaskCompletionListener) ended -> close());
  }

  public OperatorContext context() {
    return context;
  }

  public void checkCancelled() {
    task.killTaskIfInterrupted();
  }

  /** Runs it at once if the task has ended already. */
  public synchronized void onClose(Runnable cleanUp) {
    cleanUps.push(cleanUp);
    if (closed) {
      close();
    }
  }

  private void report(OperatorStatistics statistics, OperatorSetup setup) {
    ShownMetrics.record(ShownMetrics.OF_OPERATOR, statistics, setup.metrics());
    TaskMetrics totals = task.taskMetrics();
    totals.incPeakExecutionMemory(
        statistics.peakHeapBytes + statistics.peakOffHeapBytes + statistics.peakNativeBytes);
    totals.incMemoryBytesSpilled(statistics.spilledBytes);
    totals.incDiskBytesSpilled(statistics.spilledDiskBytes);
    advice
        .add(QueryName.of(task), statistics, Duration.ofNanos(System.nanoTime() - startNanos))
        .ifPresent(Log.LOGGER::warn);
  }

  /**
   * Waits for another thread that is closing it, so that the task never ends with its memory held.
   * Clean-ups lock the task's memory, so the caller must not hold that lock.
   */
  @Override
  public synchronized void close() {
    closed = true;
    for (Runnable cleanUp = cleanUps.poll(); cleanUp != null; cleanUp = cleanUps.poll()) {
      cleanUp.run();
    }
  }
}
