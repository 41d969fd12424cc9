package dev.sortie.assess.internal.model;

import java.util.Map;

/** What one of stock Spark's stages did, and what Sortie would save of its time. */
public record StageWork(double taskSeconds, Sampling sampling, Map<StageCost, Double> work) {
  /** Whether the stage only samples a range exchange's input, and what Sortie does instead. */
  public enum Sampling {
    NONE,
    READS_ONLY_KEYS,
    KEEPS_ITS_INPUT
  }

  private static final double KEPT_OF_KEY_SAMPLE = 0.27;
  private static final double KEPT_OF_COSTLY_SAMPLE = 0.33;

  /** A host may be so much slower than the model's. Any more time is work that no metric shows. */
  private static final double SLOWEST_HOST = 2;

  /** What an H100 leaves of the CPU back end's time over the floor, on narrow rows and on wide. */
  private static final double GPU_SHARE_BY_ROW = 0.25;

  private static final double GPU_SHARE_BY_BYTE = 0.6;

  double savedSeconds(boolean hasGpu) {
    return switch (sampling) {
      case READS_ONLY_KEYS -> taskSeconds * (1 - KEPT_OF_KEY_SAMPLE);
      case KEEPS_ITS_INPUT -> taskSeconds * (1 - KEPT_OF_COSTLY_SAMPLE);
      case NONE -> savedByOperators(hasGpu);
    };
  }

  /** The costs only divide the measured time up, so the host's speed cancels out. */
  private double savedByOperators(boolean hasGpu) {
    double modelled = 0;
    double saved = 0;
    for (Map.Entry<StageCost, Double> entry : work.entrySet()) {
      StageCost kind = entry.getKey();
      double seconds = entry.getValue() * kind.nanos / 1e9;
      double onGpu = kind.isByTheByte() ? GPU_SHARE_BY_BYTE : GPU_SHARE_BY_ROW;
      modelled += seconds;
      saved += seconds * (1 - kind.keptShare * (hasGpu && kind.isTaken() ? onGpu : 1));
    }
    return saved == 0 ? 0 : saved * Math.min(SLOWEST_HOST, taskSeconds / modelled);
  }
}
