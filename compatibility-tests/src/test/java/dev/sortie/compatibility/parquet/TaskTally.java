package dev.sortie.compatibility.parquet;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.plans.hooks.RunCounter;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.SparkListenerTaskStart;

/** Counts the tasks that run, and adds up the pages and row groups that they report. */
public final class TaskTally extends SparkListener {
  public final AtomicLong pagesOnGpu = new AtomicLong();
  public final AtomicLong pagesOnCpu = new AtomicLong();
  final AtomicLong shortRowGroups = new AtomicLong();
  private final AtomicLong running = new AtomicLong();

  @Override
  public void onTaskStart(SparkListenerTaskStart event) {
    running.incrementAndGet();
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd event) {
    running.decrementAndGet();
  }

  @Override
  public void onStageCompleted(SparkListenerStageCompleted event) {
    for (var metrics = event.stageInfo().accumulables().valuesIterator(); metrics.hasNext(); ) {
      var metric = metrics.next();
      String name = metric.name().isDefined() ? metric.name().get() : "";
      if (name.startsWith("pages")) {
        (name.endsWith("GPU") ? pagesOnGpu : pagesOnCpu)
            .addAndGet(Long.parseLong(metric.value().get().toString()));
      } else if (name.equals("row groups cut for memory")) {
        shortRowGroups.addAndGet(Long.parseLong(metric.value().get().toString()));
      }
    }
  }

  /** The tasks of a failed write can outlive it. */
  public void awaitIdle(SparkContext context) {
    RunCounter.awaitListeners(context);
    long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(3);
    while (running.get() > 0) {
      assertTrue(System.nanoTime() < deadline, "a task hangs");
      LockSupport.parkNanos(1_000_000);
    }
    RunCounter.awaitListeners(context);
  }
}
