package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.Bounds;
import java.util.List;
import java.util.function.ToDoubleFunction;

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

  static Change of(List<QuerySummary> before, List<QuerySummary> after) {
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
