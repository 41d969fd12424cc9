package dev.sortie.command.internal;

import java.util.List;

/**
 * One side's times for one job.
 *
 * @param operators the sorts and exchanges of the last run
 */
record Timing(List<Double> seconds, List<OperatorMetrics> operators) {
  double median() {
    List<Double> sorted = seconds.stream().sorted().toList();
    return (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
  }
}
