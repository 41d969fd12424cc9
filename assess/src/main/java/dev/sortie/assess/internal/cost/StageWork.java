package dev.sortie.assess.internal.cost;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What one of stock Spark's stages did.
 *
 * @param taken the part of the work that Sortie would take over
 * @param unmetered what it also does whose cost no metric tells, such as a UDF, or null
 * @param admitted the share of its rows that would pass the threshold of a top-k or a group limit
 */
public record StageWork(
    double taskSeconds,
    Sampling sampling,
    Map<StageCost, Double> work,
    Map<StageCost, Double> taken,
    @Nullable Activity unmetered,
    double admitted) {
  /** Whether the stage only samples a range exchange's input, and what Sortie does instead. */
  public enum Sampling {
    NONE,
    READS_ONLY_KEYS,
    KEEPS_ITS_INPUT
  }
}
