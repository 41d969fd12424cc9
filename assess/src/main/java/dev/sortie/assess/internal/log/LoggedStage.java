package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.Map;

/** The totals of a stage's tasks. */
public final class LoggedStage {
  private final Map<Long, Long> accumulators = new HashMap<>();
  private long tasks;
  private long millis;
  private long rowsWritten;
  private boolean writesShuffle;

  static long runMillis(JsonNode taskEnd) {
    return taskEnd.path("Task Metrics").path("Executor Run Time").asLong();
  }

  void add(JsonNode taskEnd) {
    tasks++;
    millis += runMillis(taskEnd);
    rowsWritten +=
        taskEnd.path("Task Metrics").path("Output Metrics").path("Records Written").asLong();
    writesShuffle = taskEnd.path("Task Type").asText().equals("ShuffleMapTask");
    for (JsonNode update : taskEnd.path("Task Info").path("Accumulables")) {
      if (update.path("Metadata").asText().equals("sql")) {
        // A metric that a task never set is -1.
        long value = Math.max(0, update.path("Update").asLong());
        accumulators.merge(update.path("ID").asLong(), value, Long::sum);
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

  public boolean writesShuffle() {
    return writesShuffle;
  }

  /** What this stage added to a node's metric, which goes by its name in the SQL tab. */
  public long value(PlanNode node, String metric) {
    Long id = node.metrics().get(metric);
    return id == null ? 0 : accumulators.getOrDefault(id, 0L);
  }
}
