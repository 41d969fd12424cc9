package dev.sortie.assess.internal.log;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An operator of a logged plan.
 *
 * @param schema the columns that it reads, if it scans files
 * @param metrics the ids of their accumulators, by name
 */
public record PlanNode(
    String name, String text, String schema, Map<String, Long> metrics, List<PlanNode> children) {
  private static final String BETWEEN_EXCHANGE_AND_SORT =
      "AQEShuffleRead|ShuffleQueryStage|InputAdapter|WholeStageCodegen.*|Project|ReusedExchange";

  static PlanNode of(JsonNode info) {
    Map<String, Long> metrics = new HashMap<>();
    for (JsonNode metric : info.path("metrics")) {
      metrics.put(metric.path("name").asText(), metric.path("accumulatorId").asLong());
    }
    List<PlanNode> children = new ArrayList<>();
    info.path("children").forEach(child -> children.add(of(child)));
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
            || (feedsSort && name.matches(BETWEEN_EXCHANGE_AND_SORT));
    children.forEach(child -> child.findSortedExchanges(passesOn, found));
  }
}
