package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** One run of a query. */
public final class LoggedQuery {
  private final Map<String, String> settings;
  private final Redaction redaction;
  private final String description;
  private final PlanNode firstPlan;
  private final long startMillis;
  private final Map<Integer, LoggedStage> stages = new TreeMap<>();
  private final Set<Map<String, Long>> sortedExchanges = new HashSet<>();
  private final Set<Long> plannedSortTimers = new HashSet<>();
  private final Map<Long, Long> driverMetrics = new HashMap<>();
  private PlanNode plan;
  private long millis;
  private boolean hasSucceeded;

  LoggedQuery(JsonNode start, Map<String, String> settings) {
    this.settings = settings;
    redaction = new Redaction(settings);
    description = redaction.of(Labels.tidy(start.path("description").asText()));
    firstPlan = PlanNode.of(start.path("sparkPlanInfo"));
    plan = firstPlan;
    noteSorts();
    startMillis = start.path("time").asLong();
  }

  void replan(JsonNode update) {
    plan = PlanNode.of(update.path("sparkPlanInfo"));
    noteSorts();
  }

  private void noteSorts() {
    plan.findSortedExchanges(false, sortedExchanges);
    plan.findMetrics(LoggedStage.SORT_TIME, plannedSortTimers);
  }

  void addDriverMetrics(JsonNode event) {
    for (JsonNode update : event.path("accumUpdates")) {
      driverMetrics.put(update.path(0).asLong(), update.path(1).asLong());
    }
  }

  void end(JsonNode end) {
    millis = end.path("time").asLong() - startMillis;
    hasSucceeded = end.path("errorMessage").asText("").isEmpty();
  }

  LoggedStage addStage(int id) {
    return stages.computeIfAbsent(id, unused -> new LoggedStage());
  }

  Set<Integer> stageIds() {
    return stages.keySet();
  }

  public String setting(String key, String byDefault) {
    return settings.getOrDefault(key, byDefault).strip();
  }

  public boolean isSet(String key, boolean value) {
    return setting(key, "").equalsIgnoreCase(Boolean.toString(value));
  }

  public String description() {
    return description;
  }

  /** A node's line of the plan, fit to be shown. */
  public String textOf(PlanNode node) {
    return Labels.withoutIds(redaction.of(Labels.tidy(node.text())));
  }

  /** Before adaptive execution changed it. */
  public PlanNode firstPlan() {
    return firstPlan;
  }

  public PlanNode plan() {
    return plan;
  }

  /**
   * In any version of the plan: adaptive execution may drop a join's sorts after its exchanges ran.
   */
  public boolean fedSort(PlanNode exchange) {
    return sortedExchanges.contains(exchange.metrics());
  }

  /** Whether a stage's tasks timed a sort that is in no version of the plan. */
  public boolean hasUnplannedSort(LoggedStage stage) {
    return !plannedSortTimers.containsAll(stage.sortTimers());
  }

  /** Those that ran, and were not skipped. */
  public List<LoggedStage> stages() {
    return stages.values().stream().filter(stage -> stage.tasks() > 0).toList();
  }

  public double taskSeconds() {
    return stages.values().stream().mapToDouble(LoggedStage::taskSeconds).sum();
  }

  public double seconds() {
    return (double) millis / 1000;
  }

  public boolean hasSucceeded() {
    return hasSucceeded;
  }

  /** A node's metric, over the driver and all the stages. */
  public long total(PlanNode node, String metric) {
    return driverMetrics.getOrDefault(node.metrics().get(metric), 0L)
        + stages.values().stream().mapToLong(stage -> stage.value(node, metric)).sum();
  }
}
