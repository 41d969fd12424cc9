package dev.sortie.command.internal;

import dev.sortie.command.internal.Contestant.Lap;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** One side's timed runs of one job. */
record Timing(List<Lap> laps) {
  double median() {
    return median(Lap::seconds);
  }

  double median(ToDoubleFunction<Lap> measure) {
    double[] sorted = laps.stream().mapToDouble(measure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
