package dev.sortie.command.internal.fit;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sortie.assess.internal.cost.Costs;
import dev.sortie.assess.internal.log.LogFinder;
import dev.sortie.command.internal.Failure;
import dev.sortie.command.internal.report.TextTable;
import dev.sortie.command.internal.report.TextTable.ColumnHeading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.math3.stat.StatUtils;

/** Measured jobs, to fit the costs to and to judge them by. */
public final class Calibration {
  /** Of a file of measured jobs, which stands in for their logs. */
  public static final String TABLE_EXTENSION = ".jsonl";

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LEAST_FITTED_JOBS = 10;

  final List<MeasuredJob> jobs = new ArrayList<>();
  private Costs costs = Costs.FITTED;
  private List<MeasuredJob> seen = List.of();

  /** Reads event logs and tables. */
  public Calibration(List<String> locations) throws IOException {

    LogFinder finder = new LogFinder(log -> jobs.addAll(BenchLog.read(log)), System.err::println);
    for (String location : locations) {
      if (location.endsWith(TABLE_EXTENSION)) {
        for (String line : Files.readAllLines(Path.of(location))) {
          jobs.add(JSON.readValue(line, MeasuredJob.class));
        }
      } else {
        finder.search(location);
      }
    }
    jobs.sort(Comparator.comparing(MeasuredJob::name));
  }

  public void writeTable(Path file) throws IOException {
    List<String> lines = new ArrayList<>();
    for (MeasuredJob job : jobs) {
      lines.add(JSON.writeValueAsString(job));
    }
    Files.write(file, lines);
  }

  private List<MeasuredJob> named(Pattern names) {
    return jobs.stream().filter(job -> names.matcher(job.name()).lookingAt()).toList();
  }

  /**
   * Gives the text of the resource. From now on, these costs are judged, and by the other jobs
   * alone.
   */
  public String fit(Pattern names) {
    List<MeasuredJob> fitted = named(names);
    if (fitted.size() < LEAST_FITTED_JOBS) {
      throw new Failure(
          "a fit needs %d jobs, and '%s' names %d"
              .formatted(LEAST_FITTED_JOBS, names, fitted.size()));
    }
    costs = CostFit.to(fitted);
    seen = fitted;
    return """
        # Written by 'bin/sortie bench assess --fit', from %d jobs.
        # Each kind of work's nanoseconds in stock Spark, and the share that the CPU and a GPU take.
        %s"""
        .formatted(fitted.size(), costs.text());
  }

  List<Verdict> verdicts(Pattern names) {
    return named(names).stream()
        .filter(job -> !seen.contains(job))
        .flatMap(job -> Verdict.on(job, costs).stream())
        .toList();
  }

  /** A line for each job and side, and then for each side. */
  public String judge(Pattern names) {
    List<Verdict> verdicts = verdicts(names);
    if (verdicts.isEmpty() && !seen.isEmpty()) {
      return "No job is left to judge the fit by.";
    }
    if (verdicts.isEmpty()) {
      throw new Failure("the logs hold no such job that ran both on stock Spark and with Sortie");
    }
    TextTable table =
        TextTable.plain(
            ColumnHeading.text("job", 40),
            ColumnHeading.text("side", 4),
            ColumnHeading.figure("measured", 8),
            ColumnHeading.figure("likeliest", 9),
            ColumnHeading.figure("error", 6),
            ColumnHeading.figure("range", 11));
    List<String> lines = new ArrayList<>(List.of("Speed-ups in task time", table.head()));
    for (Verdict each : verdicts) {
      lines.add(
          table.row(
              each.job(),
              each.side(),
              String.format(Locale.ROOT, "%.2f", each.measured()),
              String.format(Locale.ROOT, "%.2f", each.expected().likeliest()),
              String.format(Locale.ROOT, "%+.0f%%", 100 * each.error()),
              String.format(
                  Locale.ROOT, "%.2f-%.2f", each.expected().low(), each.expected().high())));
    }
    verdicts.stream()
        .collect(Collectors.groupingBy(Verdict::side, TreeMap::new, Collectors.toList()))
        .forEach((side, ofSide) -> lines.add(summary(side, ofSide)));
    return String.join("\n", lines);
  }

  private static String summary(String side, List<Verdict> verdicts) {
    long close = verdicts.stream().filter(Verdict::isClose).count();
    return String.format(
        Locale.ROOT,
        "%s: within 20%% for %d of %d jobs (%.0f%%), median error %.0f%%; in range for %d of the %d that have one",
        side,
        close,
        verdicts.size(),
        100.0 * (double) close / verdicts.size(),
        100
            * StatUtils.percentile(
                verdicts.stream().mapToDouble(each -> Math.abs(each.error())).toArray(), 50),
        verdicts.stream().filter(Verdict::isInRange).count(),
        verdicts.stream().filter(Verdict::hasRange).count());
  }
}
