package dev.sortie.assess.internal.cost;

import dev.sortie.assess.internal.cost.StageWork.Sampling;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ToDoubleFunction;

/**
 * What Sortie would leave of one run of a query. The costs only divide each stage's measured time
 * up, so the host's speed cancels out.
 */
public final class Forecast {
  private static final double NANOS_PER_SECOND = 1e9;

  /** A host may be so much slower than the model's. Any more time is work that no metric shows. */
  private static final double SLOWEST_HOST = 3;

  /** How much the model's own host counts, against the stages that show the real one's speed. */
  private static final double WEIGHT_OF_MODEL_HOST = 0.25;

  /** The range is at its widest once Sortie would take this share of the time. */
  private static final double SHARE_OF_WIDEST_RANGE = 0.5;

  private final List<StageWork> stages;
  private final Costs costs;
  private final double hostSlowness;

  public Forecast(List<StageWork> stages, Costs costs) {
    this.stages = stages;
    this.costs = costs;
    double measured = 0;
    double modelled = 0;
    double unknown = 0;
    for (StageWork stage : stages) {
      double seconds = seconds(stage.work(), false);
      if (stage.unmetered() == null) {
        measured += Math.min(untimedSeconds(stage), SLOWEST_HOST * seconds);
        modelled += seconds;
      } else {
        unknown += WEIGHT_OF_MODEL_HOST * seconds;
      }
    }
    hostSlowness = modelled == 0 ? 1 : (measured + unknown) / (modelled + unknown);
  }

  /** What stock Spark takes for some work on the model's host, either timed by Spark or not. */
  private double seconds(Map<StageCost, Double> work, boolean isTimed) {
    double seconds = 0;
    for (Map.Entry<StageCost, Double> amount : work.entrySet()) {
      if (amount.getKey().isTimed == isTimed) {
        seconds += seconds(amount.getKey(), amount.getValue());
      }
    }
    return seconds;
  }

  private double seconds(StageCost kind, double amount) {
    return amount * costs.of(kind).nanos() / NANOS_PER_SECOND;
  }

  private double untimedSeconds(StageWork stage) {
    return Math.max(0, stage.taskSeconds() - seconds(stage.work(), true));
  }

  /** How many times as long as the model's host this run's takes, as far as its stages show. */
  public double hostSlowness() {
    return hostSlowness;
  }

  /** What the costs say that stock Spark takes for a stage on this run's host. */
  public double modelledSeconds(StageWork stage) {
    return seconds(stage.work(), true) + hostSlowness * seconds(stage.work(), false);
  }

  /** Hands on the seconds that would be left, piece by piece. */
  private void divide(
      StageWork stage, ToDoubleFunction<StageCost> share, ObjDoubleConsumer<Activity> left) {
    double timed = seconds(stage.work(), true);
    double modelled = seconds(stage.work(), false);
    double timedScale = timed > stage.taskSeconds() ? stage.taskSeconds() / timed : 1;
    double scale =
        Math.min(
            modelled == 0 ? 0 : untimedSeconds(stage) / modelled,
            stage.unmetered() == null ? SLOWEST_HOST : hostSlowness);
    for (Map.Entry<StageCost, Double> amount : stage.work().entrySet()) {
      StageCost kind = amount.getKey();
      double taken = stage.taken().getOrDefault(kind, 0.0);
      double done = kind.isOnlyForAdmittedRows() ? taken * stage.admitted() : taken;
      double kept = amount.getValue() - taken + done * share.applyAsDouble(kind);
      left.accept(kind.activity, seconds(kind, kept) * (kind.isTimed ? timedScale : scale));
    }
    for (Map.Entry<StageCost, Double> amount : stage.taken().entrySet()) {
      StageCost kind = amount.getKey();
      if (kind.isOnlySorties()) {
        left.accept(
            kind.activity, seconds(kind, amount.getValue() * share.applyAsDouble(kind)) * scale);
      }
    }
    double rest = Math.max(0, untimedSeconds(stage) - scale * modelled);
    left.accept(
        Objects.requireNonNullElse(stage.unmetered(), Activity.UNKNOWN),
        stage.sampling() == Sampling.NONE
            ? rest
            : rest * share.applyAsDouble(StageCost.NANOS_SAMPLING));
  }

  private double leftSeconds(StageWork stage, ToDoubleFunction<StageCost> share) {
    if (stage.taken().isEmpty()) {
      return stage.taskSeconds();
    }
    DoubleAdder left = new DoubleAdder();
    divide(stage, share, (activity, seconds) -> left.add(seconds));
    return left.sum();
  }

  public double leftSeconds(StageWork stage, boolean hasGpu) {
    return leftSeconds(stage, kind -> costs.of(kind).share(hasGpu));
  }

  public Map<Activity, Double> leftByActivity(boolean hasGpu) {
    Map<Activity, Double> left = new EnumMap<>(Activity.class);
    for (StageWork stage : stages) {
      divide(
          stage,
          kind -> costs.of(kind).share(hasGpu),
          (activity, seconds) -> left.merge(activity, seconds, Double::sum));
    }
    return left;
  }

  /** How far the range is open, from 0 where Sortie would take nothing, to 1. */
  private double uncertainty() {
    double all = stages.stream().mapToDouble(StageWork::taskSeconds).sum();
    double untouched = stages.stream().mapToDouble(stage -> leftSeconds(stage, kind -> 0)).sum();
    return all <= untouched
        ? 0
        : Math.sqrt(Math.min(1, (1 - untouched / all) / SHARE_OF_WIDEST_RANGE));
  }

  /** Negative for a loss. */
  public Bounds savedSeconds(boolean hasGpu) {
    double all = stages.stream().mapToDouble(StageWork::taskSeconds).sum();
    double left = stages.stream().mapToDouble(stage -> leftSeconds(stage, hasGpu)).sum();
    double spread = Math.pow(hasGpu ? costs.gpuSpread() : costs.cpuSpread(), uncertainty());
    return new Bounds(all - left * spread, all - left, all - left / spread);
  }
}
