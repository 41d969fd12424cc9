package dev.sortie.internal.exchange;

import dev.sortie.internal.compat.RunningQuery;
import dev.sortie.internal.compat.ShuffleCleanUpMode;
import dev.sortie.internal.interop.Scala;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Collectors;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerJobEnd;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.jspecify.annotations.Nullable;

/** Deletes the files of a shuffle that no plan shows, and so Spark's clean-up would not find. */
final class ShuffleCleanUp extends SparkListener {
  private static @Nullable ShuffleCleanUp ofLatestContext;

  private final SparkContext context;

  /** Each may be computed again for as long as its query can be run. */
  private final Set<ShuffleDependency<?, ?, ?>> shuffles =
      Collections.newSetFromMap(new WeakHashMap<>());

  /** The shuffles that each running job may read. */
  private final Map<Integer, Set<Object>> jobs = new HashMap<>();

  private int latestJob = -1;
  private boolean queryEnded;

  private ShuffleCleanUp(SparkContext context) {
    this.context = context;
  }

  /** It waits, or else a job that starts next could have its new output forgotten. */
  static void now(SparkContext context, int shuffleId) {
    if (context.cleaner().isDefined()) {
      // It also tells dynamic allocation, and logs a failure.
      context.cleaner().get().doCleanupShuffle(shuffleId, true);
    } else if (!context.isStopped()) {
      context.shuffleDriverComponents().removeShuffle(shuffleId, true);
    }
  }

  /** If Spark is to delete the running query's shuffles after each run, this one goes with them. */
  static void joinRunningQuery(SparkContext context, ShuffleDependency<?, ?, ?> shuffle) {
    if (RunningQuery.in(context).filter(ShuffleCleanUpMode::removesFiles).isPresent()) {
      listeningTo(context).add(shuffle);
    }
  }

  private static synchronized ShuffleCleanUp listeningTo(SparkContext context) {
    if (ofLatestContext == null || ofLatestContext.context != context) {
      ofLatestContext = new ShuffleCleanUp(context);
      context.addSparkListener(ofLatestContext);
    }
    return ofLatestContext;
  }

  private synchronized void add(ShuffleDependency<?, ?, ?> shuffle) {
    shuffles.add(shuffle);
  }

  @Override
  public void onJobStart(SparkListenerJobStart job) {
    latestJob = Math.max(latestJob, job.jobId());
    jobs.put(
        job.jobId(),
        Scala.list(job.stageInfos()).stream()
            .filter(stage -> stage.shuffleDepId().isDefined())
            .map(stage -> stage.shuffleDepId().get())
            .collect(Collectors.toSet()));
  }

  @Override
  public void onJobEnd(SparkListenerJobEnd job) {
    jobs.remove(job.jobId());
    deleteIfDue();
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionEnd) {
      queryEnded = true;
      deleteIfDue();
    }
  }

  /** Events come late, and a job that this has yet to hear of may be a later run of the query. */
  private synchronized void deleteIfDue() {
    if (!queryEnded || latestJob + 1 < context.dagScheduler().numTotalJobs()) {
      return;
    }
    queryEnded = false;
    var tracker = (MapOutputTrackerMaster) context.env().mapOutputTracker();
    for (ShuffleDependency<?, ?, ?> shuffle : shuffles) {
      int id = shuffle.shuffleId();
      if (tracker.getNumAvailableOutputs(id) > 0
          && jobs.values().stream().noneMatch(read -> read.contains(id))) {
        context.shuffleDriverComponents().removeShuffle(id, false);
      }
    }
  }
}
