package dev.sortie.command.internal.sweep;

import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.cases.SweepCase;
import dev.sortie.command.internal.cases.SweepCase.Sizing;
import dev.sortie.command.internal.sweep.CaseOutcome.Fault;
import dev.sortie.command.internal.verify.Digest;
import dev.sortie.command.internal.verify.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Sizes one case, verifies it and times it. Each side's timed run follows a verified run of the
 * same size, which warms it up.
 */
final class CaseComparison {
  /** Makes one run, or throws a {@link Failure}. */
  interface Runs {
    CaseRunner.Run run(SweepCase sweepCase, Side side, boolean verified);
  }

  private static final double LEAST_SECONDS = 1;

  /** A verified run is colder than a timed one, and makes a digest too. */
  private static final double VERIFIED_OVER_TIMED = 1.4;

  /** Aims high, since fixed costs make a small input look dearer by the row than it is. */
  private static final double AIM = 1.5;

  private static final double LEAST_GROWTH = 1.4;
  private static final double MOST_GROWTH = 16;
  private static final int MOST_SIZES = 8;

  private final Runs runs;
  private final Side side;
  private final int repeats;
  private SweepCase sweepCase;
  private int sizes = 1;

  /** What a failure at this point would mean. */
  private Fault atStake = Fault.STOCK_FAILED;

  CaseComparison(Runs runs, SweepCase sweepCase, Side side, int repeats) {
    this.runs = runs;
    this.sweepCase = sweepCase;
    this.side = side;
    this.repeats = repeats;
  }

  CaseOutcome outcome() {
    try {
      return compare();
    } catch (Failure e) {
      return new CaseOutcome.Failed(sweepCase, atStake, Failure.describe(e));
    }
  }

  private CaseOutcome compare() {
    while (true) {
      CaseRunner.Run reference = run(Side.STOCK, true);
      if (growsAfter(reference.cost(), LEAST_SECONDS * VERIFIED_OVER_TIMED)) {
        continue;
      }
      Digest expected = Objects.requireNonNull(reference.digest());
      expected.check(expected, sweepCase.query().global(), Side.STOCK.title);
      Digest actual = Objects.requireNonNull(run(side, true).digest());
      atStake = Fault.WRONG_RESULT;
      actual.check(expected, sweepCase.query().global(), side.title);
      CaseOutcome.Compared compared = time(1);
      if (compared.isClearlySlower()) {
        // Many task threads starve the JIT compiler, so those runs only count as a warm-up.
        compared = time(repeats);
      }
      if (!growsAfter(compared.stock(), LEAST_SECONDS)) {
        return compared;
      }
    }
  }

  private CaseOutcome.Compared time(int leastRuns) {
    List<RunCost> stock = new ArrayList<>();
    List<RunCost> sortie = new ArrayList<>();
    do {
      // The second gains from a warmer JVM. That may cause a needless repeat, but hides no slow
      // case.
      sortie.add(run(side, false).cost());
      stock.add(run(Side.STOCK, false).cost());
    } while (stock.size()
        < (sortie.get(0).cpuSeconds() > stock.get(0).cpuSeconds() ? repeats : leastRuns));
    return new CaseOutcome.Compared(
        sweepCase, RunCost.median(stock), RunCost.median(sortie), stock.size());
  }

  /** Enlarges the input if this run of stock Spark's shows it to be too small. */
  private boolean growsAfter(RunCost stock, double leastSeconds) {
    boolean lacksSpill =
        sweepCase.sizing() == Sizing.UNTIL_A_CPU_SECOND_AND_A_SPILL && stock.spillBytes() == 0;
    if (sweepCase.sizing() == Sizing.FIXED
        || sizes == MOST_SIZES
        || (stock.cpuSeconds() >= leastSeconds && !lacksSpill)) {
      return false;
    }
    double growth =
        Math.max(LEAST_GROWTH, Math.min(MOST_GROWTH, AIM * leastSeconds / stock.cpuSeconds()));
    sweepCase = sweepCase.withRows((long) (sweepCase.rows() * growth), sweepCase.sizing());
    sizes++;
    return true;
  }

  private CaseRunner.Run run(Side runner, boolean verified) {
    atStake = runner == Side.STOCK ? Fault.STOCK_FAILED : Fault.SORTIE_FAILED;
    return runs.run(sweepCase, runner, verified);
  }
}
