package dev.sortie.command.internal.sweep;

import static dev.sortie.command.internal.report.TextTable.ColumnHeading.figure;
import static dev.sortie.command.internal.report.TextTable.ColumnHeading.text;

import dev.sortie.command.internal.cases.ExecutorSize;
import dev.sortie.command.internal.cases.SweepCase;
import dev.sortie.command.internal.report.ResultTable;
import dev.sortie.command.internal.report.SideResult.Interval;
import dev.sortie.command.internal.report.TextTable;
import dev.sortie.command.internal.sweep.CaseOutcome.Compared;
import dev.sortie.command.internal.sweep.CaseOutcome.Failed;
import dev.sortie.command.internal.sweep.CaseOutcome.Fault;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.descriptive.rank.Median;

/**
 * A sweep's output: a line for each case as it ends, then a summary and the worst cases in full.
 */
public final class SweepPrinter {
  private static final TextTable TABLE =
      TextTable.plain(
          text("case", 23),
          figure("rows", 9),
          figure("stock s", 7),
          figure("Sortie s", 8),
          figure("ratio", 6),
          figure("95% of it", 10),
          figure("spill MB", 13),
          figure("exchange MB", 13),
          figure("kept MB", 7));
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private final PrintStream out;
  private final int worst;
  private final String flags;

  /**
   * @param worst how many of the slowest cases to print in full
   * @param flags those that a command needs to run a case as this sweep did
   */
  public SweepPrinter(PrintStream out, int worst, String flags) {
    this.out = out;
    this.worst = worst;
    this.flags = flags;
  }

  /** A case as settings, SQL, and the command that runs it. */
  public void script(SweepCase sweepCase) {
    out.printf("%n-- %s: %s%n", sweepCase.name(), sweepCase.shape());
    String rows = sweepCase.sizing() == SweepCase.Sizing.FIXED ? " --rows " + sweepCase.rows() : "";
    out.printf("-- bin/sortie bench sweep %s%s%s%n--", sweepCase.selector(), rows, flags);
    sweepCase
        .executor()
        .settings()
        .forEach((key, value) -> out.printf(" --conf %s=%s", key, value));
    out.println();
    sweepCase.settings().forEach((key, value) -> out.printf("SET %s=%s;%n", key, value));
    sweepCase
        .input()
        .statements(sweepCase.rows(), "sweep-input")
        .forEach(sql -> out.println(sql + ";"));
    out.println(sweepCase.query().sql() + ";");
    if (sweepCase.files() != null) {
      out.println("-- The result is " + sweepCase.files() + ".");
    }
  }

  void executor(ExecutorSize size) {
    out.printf("%n%s%n", size);
    out.println(TABLE.head() + "  shape");
  }

  void outcome(CaseOutcome outcome) {
    SweepCase sweepCase = outcome.sweepCase();
    if (outcome instanceof Compared compared) {
      RunCost stock = compared.stock();
      RunCost sortie = compared.sortie();
      out.printf(
          "%s  %s%n",
          TABLE.row(
              sweepCase.name(),
              sweepCase.rows(),
              ResultTable.number(stock.cpuSeconds()),
              ResultTable.number(sortie.cpuSeconds()),
              ratio(compared.ratio()),
              interval(compared),
              megabytes(stock.spillBytes(), sortie.spillBytes()),
              megabytes(stock.exchangeBytes(), sortie.exchangeBytes()),
              megabytes(sortie.keptBytes())),
          sweepCase.shape());
    } else if (outcome instanceof Failed failed) {
      out.printf(
          "%s %s: %s; %s%n",
          TABLE.row(sweepCase.name(), sweepCase.rows()),
          failed.fault().title,
          failed.reason(),
          sweepCase.shape());
    }
  }

  void summary(List<CaseOutcome> outcomes, Duration elapsed) {
    List<Compared> slowestFirst =
        only(Compared.class, outcomes)
            .sorted(Comparator.comparingDouble(Compared::ratio).reversed())
            .toList();
    List<Failed> failures = only(Failed.class, outcomes).toList();
    List<Compared> spillingMore =
        past(slowestFirst, Compared::spillsClearlyMore, RunCost::spillBytes);
    List<Compared> shufflingMore =
        past(slowestFirst, Compared::shufflesClearlyMore, RunCost::exchangeBytes);

    // The figures come last, where a terminal leaves them in view.
    Stream.of(
            failures.stream().filter(each -> each.fault() != Fault.STOCK_FAILED),
            slowestFirst.stream().limit(worst),
            spillingMore.stream().limit(Math.min(1, worst)),
            shufflingMore.stream().limit(Math.min(1, worst)))
        .<CaseOutcome>flatMap(some -> some)
        .distinct()
        .forEach(this::inFull);
    out.printf(
        Locale.ROOT,
        "%nCases: %d, in %d s, or %.1f s each. Compared: %d.%n",
        outcomes.size(),
        elapsed.toSeconds(),
        elapsed.toMillis() / 1e3 / outcomes.size(),
        slowestFirst.size());
    if (!slowestFirst.isEmpty()) {
      long spilled = slowestFirst.stream().filter(each -> each.stock().spillBytes() > 0).count();
      out.printf(
          "Stock Spark spilled in %d (%d%%), and its tasks took under a CPU second in %d.%n",
          spilled,
          100 * spilled / slowestFirst.size(),
          slowestFirst.stream().filter(each -> each.stock().taskSeconds() < 1).count());
      out.printf(
          "Sortie's CPU time over stock Spark's: median %s, worst %s (%s).%n",
          ratio(
              new Median().evaluate(slowestFirst.stream().mapToDouble(Compared::ratio).toArray())),
          ratio(slowestFirst.get(0).ratio()),
          slowestFirst.get(0).sweepCase().name());
      tally(
          "More than 10% slower, beyond its 95% interval",
          slowestFirst.stream().filter(Compared::isClearlySlower));
      tally(
          "More than 10% slower, but within its interval",
          slowestFirst.stream().filter(Compared::isPerhapsSlower));
      tally("More than 10% more spill", spillingMore.stream());
      tally("More than 10% more bytes in the exchange", shufflingMore.stream());
    }
    tally("Wrong results", failures.stream().filter(each -> each.fault() == Fault.WRONG_RESULT));
    tally(
        "Failures where stock Spark finishes",
        failures.stream().filter(each -> each.fault() == Fault.SORTIE_FAILED));
    tally(
        "Failures of stock Spark",
        failures.stream().filter(each -> each.fault() == Fault.STOCK_FAILED));
  }

  /** Those past a limit on some bytes, the one with the most extra bytes first. */
  private static List<Compared> past(
      List<Compared> all, Predicate<Compared> limit, ToLongFunction<RunCost> bytes) {
    return all.stream()
        .filter(limit)
        .sorted(
            Comparator.comparingLong(
                each -> bytes.applyAsLong(each.stock()) - bytes.applyAsLong(each.sortie())))
        .toList();
  }

  private void inFull(CaseOutcome outcome) {
    script(outcome.sweepCase().withRows(outcome.sweepCase().rows(), SweepCase.Sizing.FIXED));
    if (outcome instanceof Compared compared) {
      out.printf(
          "-- %s times stock Spark's CPU time (%s); spill %s MB; exchange %s MB%n",
          ratio(compared.ratio()),
          interval(compared),
          megabytes(compared.stock().spillBytes(), compared.sortie().spillBytes()),
          megabytes(compared.stock().exchangeBytes(), compared.sortie().exchangeBytes()));
    } else if (outcome instanceof Failed failed) {
      out.printf("-- %s: %s%n", failed.fault().title, failed.reason());
    }
  }

  private void tally(String title, Stream<? extends CaseOutcome> outcomes) {
    List<String> names = outcomes.map(each -> each.sweepCase().name()).toList();
    out.println(
        title
            + ": "
            + names.size()
            + (names.isEmpty() ? "" : " (" + String.join(", ", names) + ")")
            + ".");
  }

  private static <T> Stream<T> only(Class<T> type, List<CaseOutcome> outcomes) {
    return outcomes.stream().filter(type::isInstance).map(type::cast);
  }

  private static String ratio(double ratio) {
    return String.format(Locale.ROOT, "%.2f", ratio);
  }

  private static String interval(Compared compared) {
    Interval interval = compared.interval();
    return interval == null ? "-" : ratio(interval.low()) + "-" + ratio(interval.high());
  }

  private static String megabytes(long stock, long sortie) {
    return megabytes(stock) + "/" + megabytes(sortie);
  }

  private static String megabytes(long bytes) {
    return BigDecimal.valueOf(bytes, 6).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }
}
