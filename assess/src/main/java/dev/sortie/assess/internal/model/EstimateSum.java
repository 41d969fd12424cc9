package dev.sortie.assess.internal.model;

import dev.sortie.assess.internal.cost.Bounds;

/** Adds up the estimates of different jobs, whose errors partly cancel. */
final class EstimateSum {
  /** Of two jobs' errors. They share a cluster, so a long sum does not become exact. */
  private static final double CORRELATION = 0.25;

  private final SavingSum onCpu = new SavingSum();
  private final SavingSum onGpu = new SavingSum();
  private double taskSeconds;

  private static final class ErrorSum {
    private double sum;
    private double squares;

    void add(double error) {
      sum += error;
      squares += error * error;
    }

    double total() {
      return Math.sqrt(CORRELATION * sum * sum + (1 - CORRELATION) * squares);
    }
  }

  private static final class SavingSum {
    private final ErrorSum below = new ErrorSum();
    private final ErrorSum above = new ErrorSum();
    private double likeliest;

    void add(Bounds saved) {
      likeliest += saved.likeliest();
      below.add(saved.likeliest() - saved.low());
      above.add(saved.high() - saved.likeliest());
    }

    Bounds total() {
      return new Bounds(likeliest - below.total(), likeliest, likeliest + above.total());
    }
  }

  void add(Estimate estimate) {
    taskSeconds += estimate.taskSeconds();
    onCpu.add(estimate.cpuSavedSeconds());
    onGpu.add(estimate.gpuSavedSeconds());
  }

  double taskSeconds() {
    return taskSeconds;
  }

  /** As part of a task time that may hold other work too. */
  Estimate within(double allTaskSeconds) {
    return Estimate.of(allTaskSeconds, onCpu.total(), onGpu.total());
  }
}
