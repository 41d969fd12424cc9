package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The totals of a stage's tasks. */
public final class LoggedStage {
  public static final String SORT_TIME = "sort time";

  private final Map<Long, Long> accumulators = new HashMap<>();
  private final Set<Long> sortTimers = new HashSet<>();
  private long tasks;
  private long millis;
  private long longestMillis;
  private long firstLaunch = Long.MAX_VALUE;
  private long lastFinish;
  private long rowsWritten;
  private long bytesWritten;
  private boolean writesShuffle;

  static long runMillis(JsonNode taskEnd) {
    return taskEnd.path("Task Metrics").path("Executor Run Time").asLong();
  }

  void add(JsonNode taskEnd) {
    tasks++;
    millis += runMillis(taskEnd);
    longestMillis = Math.max(longestMillis, runMillis(taskEnd));
    firstLaunch = Math.min(firstLaunch, taskEnd.path("Task Info").path("Launch Time").asLong());
    lastFinish = Math.max(lastFinish, taskEnd.path("Task Info").path("Finish Time").asLong());
    JsonNode output = taskEnd.path("Task Metrics").path("Output Metrics");
    rowsWritten += output.path("Records Written").asLong();
    bytesWritten += output.path("Bytes Written").asLong();
    writesShuffle = taskEnd.path("Task Type").asText().equals("ShuffleMapTask");
    for (JsonNode update : taskEnd.path("Task Info").path("Accumulables")) {
      if (update.path("Metadata").asText().equals("sql")) {
        // A metric that a task never set is -1.
        long value = Math.max(0, update.path("Update").asLong());
        accumulators.merge(update.path("ID").asLong(), value, Long::sum);
        if (update.path("Name").asText().equals(SORT_TIME)) {
          sortTimers.add(update.path("ID").asLong());
        }
      }
    }
  }

  public long tasks() {
    return tasks;
  }

  public double taskSeconds() {
    return (double) millis / 1000;
  }

  /** To files. Not every writer counts them. */
  public long rowsWritten() {
    return rowsWritten;
  }

  public long bytesWritten() {
    return bytesWritten;
  }

  public double longestTaskSeconds() {
    return (double) longestMillis / 1000;
  }

  /** From the first task's launch to the last one's end. */
  public double seconds() {
    return (double) Math.max(0, lastFinish - firstLaunch) / 1000;
  }

  Set<Long> sortTimers() {
    return sortTimers;
  }

  public boolean writesShuffle() {
    return writesShuffle;
  }

  /** What this stage added to a node's metric, which goes by its name in the SQL tab. */
  public long value(PlanNode node, String metric) {
    Long id = node.metrics().get(metric);
    return id == null ? 0 : accumulators.getOrDefault(id, 0L);
  }
}
