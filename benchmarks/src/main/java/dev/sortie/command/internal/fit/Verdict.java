package dev.sortie.command.internal.fit;

import dev.sortie.assess.internal.cost.Bounds;
import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.model.Estimate;
import java.util.List;

/** A side's measured speed-up in task time, beside what stock Spark's log alone would say. */
record Verdict(String job, String side, boolean usedGpu, double measured, Bounds expected) {
  private static final double CLOSE = 0.2;

  static List<Verdict> on(MeasuredJob job, Costs costs) {
    Estimate estimate = job.estimate(costs);
    return job.sides().stream()
        .map(
            side ->
                new Verdict(
                    job.name(),
                    side.side(),
                    side.usedGpu(),
                    job.stockSeconds() / side.seconds(),
                    side.usedGpu() ? estimate.gpuSpeedUp() : estimate.cpuSpeedUp()))
        .toList();
  }

  /** Of the likeliest speed-up, as a share of the measured one. */
  double error() {
    return expected.likeliest() / measured - 1;
  }

  /** On a logarithmic scale, so 1 at either end of the range. */
  double errorInHalfRanges() {
    return Math.abs(Math.log1p(error())) / Math.log(expected.high() / expected.likeliest());
  }

  boolean isClose() {
    return Math.abs(error()) <= CLOSE;
  }

  /** A job of which Sortie would take nothing has none. */
  boolean hasRange() {
    return expected.low() < expected.high();
  }

  boolean isInRange() {
    return hasRange() && expected.low() <= measured && measured <= expected.high();
  }
}
