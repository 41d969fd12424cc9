package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * An operator of a logged plan.
 *
 * @param schema the columns that it reads, if it scans files
 * @param metrics the ids of their accumulators, by name
 */
public record PlanNode(
    String name, String text, String schema, Map<String, Long> metrics, List<PlanNode> children) {
  /** Code that walks a plan recurses, so what lies deeper is cut off. */
  public static final int MOST_DEPTH = 1000;

  /** The name of the node that stands for what was cut off. */
  public static final String TOO_DEEP = "TooDeep";

  private static final Pattern BETWEEN_EXCHANGE_AND_SORT =
      Pattern.compile(
          "AQEShuffleRead|ShuffleQueryStage|InputAdapter|WholeStageCodegen.*|Project|ReusedExchange");

  static PlanNode of(JsonNode info) {
    return of(info, 0);
  }

  private static PlanNode of(JsonNode info, int depth) {
    if (depth == MOST_DEPTH) {
      return new PlanNode(TOO_DEEP, TOO_DEEP, "", Map.of(), List.of());
    }
    Map<String, Long> metrics = new HashMap<>();
    for (JsonNode metric : info.path("metrics")) {
      metrics.put(metric.path("name").asText(), metric.path("accumulatorId").asLong());
    }
    List<PlanNode> children = new ArrayList<>();
    for (JsonNode child : info.path("children")) {
      children.add(of(child, depth + 1));
    }
    return new PlanNode(
        info.path("nodeName").asText().strip(),
        info.path("simpleString").asText(),
        info.path("metadata").path("ReadSchema").asText(),
        metrics,
        children);
  }

  /** Finds the exchanges that feed a sort, each by its metrics. */
  void findSortedExchanges(boolean feedsSort, Set<Map<String, Long>> found) {
    if (feedsSort && name.equals("Exchange")) {
      found.add(metrics);
    }
    boolean passesOn =
        name.equals("Sort")
            || name.equals("SortieSort")
            || (feedsSort && BETWEEN_EXCHANGE_AND_SORT.matcher(name).matches());
    for (PlanNode child : children) {
      child.findSortedExchanges(passesOn, found);
    }
  }

  /** Finds the accumulators of the metrics that have a name. */
  void findMetrics(String metric, Set<Long> found) {
    if (metrics.containsKey(metric)) {
      found.add(metrics.get(metric));
    }
    for (PlanNode child : children) {
      child.findMetrics(metric, found);
    }
  }
}
