package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.Activity;
import dev.sortie.assess.internal.cost.Forecast;
import dev.sortie.assess.internal.cost.StageWork;
import dev.sortie.assess.internal.log.LoggedQuery;
import dev.sortie.assess.internal.log.LoggedStage;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Adds up the time that Sortie would leave, to say what would limit a job afterwards. */
final class Leftover {
  /** A stage waits for one task if that has most of its time. */
  private static final double SHARE_OF_LONE_TASK = 0.6;

  private final Map<Activity, Double> onCpu = new EnumMap<>(Activity.class);
  private final Map<Activity, Double> onGpu = new EnumMap<>(Activity.class);

  // Elapsed, with the CPU back end.
  private double driverSeconds;
  private double loneTaskSeconds;
  private double parallelSeconds;

  /** The work is that of the query's stages, in their order. */
  void add(LoggedQuery query, List<StageWork> work, Forecast forecast) {
    forecast.leftByActivity(false).forEach((what, time) -> onCpu.merge(what, time, Double::sum));
    forecast.leftByActivity(true).forEach((what, time) -> onGpu.merge(what, time, Double::sum));
    List<LoggedStage> stages = query.stages();
    driverSeconds +=
        Math.max(0, query.seconds() - stages.stream().mapToDouble(LoggedStage::seconds).sum());
    for (int i = 0; i < stages.size(); i++) {
      LoggedStage stage = stages.get(i);
      if (stage.taskSeconds() > 0) {
        double left =
            stage.seconds() * forecast.leftSeconds(work.get(i), false) / stage.taskSeconds();
        if (stage.longestTaskSeconds() > SHARE_OF_LONE_TASK * stage.taskSeconds()) {
          loneTaskSeconds += left;
        } else {
          parallelSeconds += left;
        }
      }
    }
  }

  /** Of work outside any query. */
  void addUnknown(double taskSeconds) {
    onCpu.merge(Activity.UNKNOWN, taskSeconds, Double::sum);
    onGpu.merge(Activity.UNKNOWN, taskSeconds, Double::sum);
  }

  /** Completes the words "limited by", or is empty if nothing was added. */
  String limit() {
    if (onCpu.values().stream().noneMatch(seconds -> seconds > 0)) {
      return "";
    }
    String limit = largest(onCpu).words + " (" + share(onCpu) + "% of the task time left)";
    if (largest(onGpu) != largest(onCpu)) {
      limit += ", or with a GPU by " + largest(onGpu).words + " (" + share(onGpu) + "%)";
    }
    if (driverSeconds > loneTaskSeconds + parallelSeconds) {
      return limit + "; most of the elapsed time would be the driver's";
    }
    return loneTaskSeconds > driverSeconds + parallelSeconds
        ? limit + "; most of the elapsed time would be a single task's"
        : limit;
  }

  private static Activity largest(Map<Activity, Double> seconds) {
    return Collections.max(seconds.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  private static long share(Map<Activity, Double> seconds) {
    double all = seconds.values().stream().mapToDouble(Double::doubleValue).sum();
    return Math.round(100 * Collections.max(seconds.values()) / all);
  }
}
