package dev.sortie.assess.internal.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/**
 * One query's time before and after, for a run.
 *
 * @param speedUp of its task time
 * @param expectedSpeedUp as the earlier logs alone would say, for the back end of the later ones
 */
public record Change(
    String fingerprint,
    String description,
    double taskSecondsBefore,
    double taskSecondsAfter,
    double secondsBefore,
    double secondsAfter,
    double speedUp,
    Bounds expectedSpeedUp) {

  /** For the queries that are on both sides, the largest change first. */
  static List<Change> between(
      Map<String, List<QuerySummary>> before, Map<String, List<QuerySummary>> after) {
    List<Change> changes = new ArrayList<>();
    before.forEach(
        (key, earlier) -> {
          List<QuerySummary> later = after.get(key);
          if (later != null) {
            changes.add(of(earlier, later));
          }
        });
    changes.sort(
        Comparator.comparingDouble(
            each -> -Math.abs(each.taskSecondsBefore() - each.taskSecondsAfter())));
    return changes;
  }

  /**
   * One side's queries that succeeded, by their plans. An application whose name is on the other
   * side too is matched only with its namesakes.
   */
  static Map<String, List<QuerySummary>> keyed(List<Application> side, List<Application> other) {
    Set<String> names = other.stream().map(Application::name).collect(Collectors.toSet());
    Map<String, List<QuerySummary>> queries = new LinkedHashMap<>();
    for (Application application : side) {
      String name = names.contains(application.name()) ? application.name() : "";
      for (QuerySummary query : application.queries()) {
        if (query.medianTaskSeconds() > 0) {
          queries.computeIfAbsent(query.fingerprint() + name, key -> new ArrayList<>()).add(query);
        }
      }
    }
    return queries;
  }

  private static Change of(List<QuerySummary> before, List<QuerySummary> after) {
    Estimate estimate =
        before.stream().map(QuerySummary::estimate).reduce(Estimate.NOTHING, Estimate::plus);
    boolean usedGpu = after.stream().anyMatch(QuerySummary::usedGpu);
    double was = perRun(before, QuerySummary::medianTaskSeconds);
    double is = perRun(after, QuerySummary::medianTaskSeconds);
    return new Change(
        before.get(0).fingerprint(),
        before.get(0).description(),
        was,
        is,
        perRun(before, QuerySummary::medianSeconds),
        perRun(after, QuerySummary::medianSeconds),
        was / is,
        usedGpu ? estimate.gpuSpeedUp() : estimate.cpuSpeedUp());
  }

  private static double perRun(List<QuerySummary> queries, ToDoubleFunction<QuerySummary> time) {
    return queries.stream().mapToDouble(query -> time.applyAsDouble(query) * query.runs()).sum()
        / queries.stream().mapToInt(QuerySummary::runs).sum();
  }
}
