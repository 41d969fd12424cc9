package dev.sortie.assess.internal.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** An event log of queries of one task each, for the plans that no Spark here would make. */
final class MadeUpLog {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int ROWS = 1;
  private static final int SORT_TIME = 2;

  private final List<String> events = new ArrayList<>();
  private int queries;

  MadeUpLog(String name) {
    add(event("SparkListenerApplicationStart").put("App Name", name).put("App ID", name));
  }

  MadeUpLog withSortie() {
    ObjectNode environment = event("SparkListenerEnvironmentUpdate");
    environment.putObject("Spark Properties").put("spark.plugins", "dev.sortie.SortiePlugin");
    add(environment);
    return this;
  }

  private static ObjectNode event(String type) {
    return JSON.createObjectNode().put("Event", type);
  }

  private void add(ObjectNode event) {
    events.add(event + "\n");
  }

  /** Each line of the plan is a node's text, which begins with its name, over the next line's. */
  private static String plan(List<String> lines) {
    StringBuilder json = new StringBuilder();
    for (int i = 0; i < lines.size(); i++) {
      String name = lines.get(i).replaceFirst("^((Scan )?\\w+).*", "$1");
      ObjectNode node =
          JSON.createObjectNode().put("nodeName", name).put("simpleString", lines.get(i));
      ArrayNode metrics = node.putArray("metrics");
      if (i == lines.size() - 1) {
        metrics.addObject().put("name", "number of output rows").put("accumulatorId", ROWS);
      } else if (name.equals("Sort")) {
        metrics.addObject().put("name", "sort time").put("accumulatorId", SORT_TIME);
      }
      json.append(node.toString().replaceFirst("}$", ",\"children\":["));
    }
    return json + "]}".repeat(lines.size());
  }

  /** A query whose task took a microsecond a row, or at least 20 ms. */
  MadeUpLog query(String description, long rows, String... plan) {
    return query(description, rows, false, List.of(plan));
  }

  /** If it writes unseen, its task also times a sort and writes rows, as Delta's does. */
  MadeUpLog query(String description, long rows, boolean writesUnseen, List<String> plan) {
    int id = queries++;
    String start =
        event("SparkListenerSQLExecutionStart")
            .put("executionId", id)
            .put("description", description)
            .toString();
    events.add(start.substring(0, start.length() - 1) + ",\"sparkPlanInfo\":" + plan(plan) + "}\n");
    ObjectNode job = event("SparkListenerJobStart");
    job.putArray("Stage IDs").add(id);
    job.putObject("Properties").put("spark.sql.execution.id", id);
    add(job);
    ObjectNode task = task(id, Math.max(20, rows / 1000));
    ArrayNode updates = task.putObject("Task Info").putArray("Accumulables");
    updates.addPOJO(Map.of("ID", ROWS, "Update", rows, "Metadata", "sql"));
    if (writesUnseen) {
      updates.addPOJO(Map.of("ID", SORT_TIME, "Name", "sort time", "Update", 0, "Metadata", "sql"));
      task.withObject("/Task Metrics/Output Metrics").put("Records Written", rows);
    }
    add(task);
    add(event("SparkListenerSQLExecutionEnd").put("executionId", id));
    return this;
  }

  MadeUpLog sort(String description, long rows) {
    return query(description, rows, "Sort [k#1 ASC NULLS FIRST], false, 0", "Range (0, 9)");
  }

  MadeUpLog rddJob(long millis) {
    add(task(Integer.MAX_VALUE, millis));
    return this;
  }

  private static ObjectNode task(int stage, long millis) {
    ObjectNode task = event("SparkListenerTaskEnd").put("Stage ID", stage);
    task.putObject("Task Metrics").put("Executor Run Time", millis);
    return task;
  }

  /** One event each, to the application's end. */
  List<String> lines() {
    List<String> lines = new ArrayList<>(events);
    lines.add(event("SparkListenerApplicationEnd") + "\n");
    return lines;
  }

  Path writeTo(Path file) throws IOException {
    return Files.writeString(file, String.join("", lines()));
  }
}
