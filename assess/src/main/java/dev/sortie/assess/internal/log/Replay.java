package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows an application's events. It holds only the queries that are running. */
public final class Replay {
  private final Consumer<LoggedQuery> sink;
  private final Map<String, String> settings = new HashMap<>();
  private final Map<Long, LoggedQuery> running = new LinkedHashMap<>();
  private final Map<Integer, LoggedQuery> byStage = new HashMap<>();
  private String id = "";
  private String name = "";
  private String sparkVersion = "";
  private String javaVersion = "";
  private long taskMillis;
  private boolean hasEnded;

  /** The sink gets each query once it has ended, or the log has. */
  public Replay(Consumer<LoggedQuery> sink) {
    this.sink = sink;
  }

  @Nullable Consumer<JsonNode> handlerOf(String type) {
    return switch (type) {
      case "SparkListenerLogStart", "DBCEventLoggingListenerMetadata" ->
          event -> sparkVersion = event.path("Spark Version").asText();
      case "SparkListenerEnvironmentUpdate" -> this::noteEnvironment;
      case "SparkListenerApplicationStart" -> this::startApplication;
      case "SparkListenerApplicationEnd" -> event -> hasEnded = true;
      case "SparkListenerSQLExecutionStart" -> this::startQuery;
      case "SparkListenerSQLAdaptiveExecutionUpdate" -> toQuery(LoggedQuery::replan);
      case "SparkListenerDriverAccumUpdates" -> toQuery(LoggedQuery::addDriverMetrics);
      case "SparkListenerSQLExecutionEnd" -> this::endQuery;
      case "SparkListenerJobStart" -> this::startJob;
      case "SparkListenerTaskEnd" -> this::endTask;
      default -> null;
    };
  }

  private void noteEnvironment(JsonNode event) {
    javaVersion = event.path("JVM Information").path("Java Version").asText();
    putAll(event.path("Spark Properties"), settings);
  }

  private static void putAll(JsonNode from, Map<String, String> to) {
    from.properties().forEach(setting -> to.put(setting.getKey(), setting.getValue().asText()));
  }

  private void startApplication(JsonNode event) {
    id = event.path("App ID").asText();
    name = new Redaction(settings).of(event.path("App Name").asText());
  }

  private void startQuery(JsonNode event) {
    Map<String, String> own = new HashMap<>(settings);
    putAll(event.path("modifiedConfigs"), own);
    running.put(event.path("executionId").asLong(), new LoggedQuery(event, own));
  }

  private Consumer<JsonNode> toQuery(BiConsumer<LoggedQuery, JsonNode> handler) {
    return event -> {
      LoggedQuery query = running.get(event.path("executionId").asLong());
      if (query != null) {
        handler.accept(query, event);
      }
    };
  }

  private void endQuery(JsonNode event) {
    LoggedQuery query = running.remove(event.path("executionId").asLong());
    if (query != null) {
      query.end(event);
      query.stageIds().forEach(byStage::remove);
      sink.accept(query);
    }
  }

  private void startJob(JsonNode event) {
    LoggedQuery query =
        running.get(event.path("Properties").path("spark.sql.execution.id").asLong(-1));
    if (query != null) {
      for (JsonNode stage : event.path("Stage IDs")) {
        query.addStage(stage.asInt());
        byStage.put(stage.asInt(), query);
      }
    }
  }

  private void endTask(JsonNode event) {
    taskMillis += LoggedStage.runMillis(event);
    int stage = event.path("Stage ID").asInt();
    LoggedQuery query = byStage.get(stage);
    if (query != null) {
      query.addStage(stage).add(event);
    }
  }

  void finish() {
    running.values().forEach(sink);
    running.clear();
  }

  public boolean hasEnded() {
    return hasEnded;
  }

  public String id() {
    return id;
  }

  public String name() {
    return name;
  }

  public String sparkVersion() {
    return sparkVersion;
  }

  public String javaVersion() {
    return javaVersion;
  }

  /** Of all its tasks, in a query or not. */
  public double taskSeconds() {
    return (double) taskMillis / 1000;
  }
}
