package dev.sortie.command.internal.fit;

import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.cost.Forecast;
import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.assess.internal.model.Estimate;
import java.util.List;

/**
 * One job's run on stock Spark, and what Sortie's sides took for it.
 *
 * @param queries the stages of each query that stock Spark ran
 */
record MeasuredJob(String name, List<List<StageWork>> queries, List<SortieTime> sides) {
  /** In task time. The last stage is that of the last query. */
  record SortieTime(String side, boolean usedGpu, double seconds, double lastStageSeconds) {}

  static double seconds(List<StageWork> stages) {
    return stages.stream().mapToDouble(StageWork::taskSeconds).sum();
  }

  double stockSeconds() {
    return queries.stream().mapToDouble(MeasuredJob::seconds).sum();
  }

  Estimate estimate(Costs costs) {
    return queries.stream()
        .map(stages -> Estimate.of(seconds(stages), new Forecast(stages, costs)))
        .reduce(Estimate.NOTHING, Estimate::plus);
  }
}
