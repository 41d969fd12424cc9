package dev.sortie.it;

import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.util.TaskCompletionListener;

/** Stands for a Spark operator that takes all of its task's memory, and spills when asked. */
final class MemoryHog extends MemoryConsumer {
  static final AtomicLong SPILLED = new AtomicLong();

  private MemoryHog(TaskContext task) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> freeMemory(getUsed()));
  }

  static void takeEverything(TaskContext task) {
    SPILLED.set(0);
    new MemoryHog(task).acquireMemory(1L << 40);
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    long held = trigger == this ? 0 : getUsed();
    freeMemory(held);
    SPILLED.addAndGet(held);
    return held;
  }
}
