package dev.sortie.command.internal.sweep;

import dev.sortie.command.internal.cases.SweepCase;

/** How a case ended, at the size that it had by then. */
sealed interface CaseOutcome {
  SweepCase sweepCase();

  /** Both sides finished and agreed. The costs are medians of so many runs. */
  record Compared(SweepCase sweepCase, RunCost stock, RunCost sortie, int runs)
      implements CaseOutcome {
    private static final double TOLERATED_RATIO = 1.1;

    double ratio() {
      return sortie.cpuSeconds() / stock.cpuSeconds();
    }

    boolean isClearlySlower() {
      return ratio() > TOLERATED_RATIO;
    }

    boolean spillsClearlyMore() {
      return sortie.spillBytes() > TOLERATED_RATIO * stock.spillBytes();
    }

    long extraSpillBytes() {
      return sortie.spillBytes() - stock.spillBytes();
    }
  }

  record Failed(SweepCase sweepCase, Fault fault, String reason) implements CaseOutcome {}

  enum Fault {
    STOCK_FAILED("stock Spark failed"),
    SORTIE_FAILED("SORTIE FAILED"),
    WRONG_RESULT("WRONG RESULT");

    final String title;

    Fault(String title) {
      this.title = title;
    }
  }
}
