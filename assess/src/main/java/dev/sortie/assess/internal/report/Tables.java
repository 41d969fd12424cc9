package dev.sortie.assess.internal.report;

import dev.sortie.assess.internal.cost.Bounds;
import dev.sortie.assess.internal.model.Application;
import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.model.Change;
import dev.sortie.assess.internal.model.Estimate;
import dev.sortie.assess.internal.model.QuerySummary;
import dev.sortie.assess.internal.model.SortFinding;
import dev.sortie.assess.internal.model.Unmatched;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.util.Utils;

/** What the text and the page both show. */
final class Tables {
  private static final List<String> ESTIMATE =
      List.of("task time", "saved, CPU", "speed-up", "saved, GPU", "speed-up");

  /** A figure, and under it its range, if it has one. */
  record Figure(String value, String range) {
    static Figure exact(String value) {
      return new Figure(value, "");
    }
  }

  /** Figures, and then a name, under which the notes go. */
  record Line(List<Figure> figures, String name, List<String> notes) {
    static Line exact(List<String> values, String name, String... notes) {
      return new Line(values.stream().map(Figure::exact).toList(), name, List.of(notes));
    }
  }

  record Section(String title, Line heading, List<Line> lines) {}

  private Tables() {}

  static List<Section> of(Assessment assessment, int top) {
    List<Section> sections = new ArrayList<>();
    List<Application> applications = assessment.applications();
    List<Line> lines = new ArrayList<>(applications.stream().map(Tables::line).toList());
    sections.add(
        new Section(
            "Measured change for each run of a query",
            Line.exact(
                List.of(
                    "task time before", "after", "speed-up", "expected", "elapsed before", "after"),
                "query"),
            assessment.changes().stream().map(Tables::line).toList()));
    sections.add(
        new Section(
            "Queries that could not be matched",
            Line.exact(List.of("task time", "ran"), "query"),
            assessment.unmatched().stream().map(Tables::line).toList()));
    if (lines.size() > 1 && sections.stream().allMatch(section -> section.lines().isEmpty())) {
      lines.add(new Line(figures(assessment.total()), "In all", risk(assessment.total()).toList()));
    }
    sections.add(
        new Section(
            "Applications, by the task time that Sortie would save: the likeliest figure, and its range",
            Line.exact(ESTIMATE, "application"),
            lines));
    for (Application application : applications.stream().limit(top).toList()) {
      sections.add(
          new Section(
              "Queries of " + title(application),
              Line.exact(ESTIMATE, "query"),
              application.queries().stream().limit(top).map(Tables::line).toList()));
    }
    return sections.stream().filter(section -> !section.lines().isEmpty()).toList();
  }

  private static String title(Application application) {
    return application.id().isEmpty()
        ? application.log()
        : application.name() + " (" + application.id() + ")";
  }

  private static Line line(Change change) {
    return new Line(
        List.of(
            Figure.exact(time(change.taskSecondsBefore())),
            Figure.exact(time(change.taskSecondsAfter())),
            Figure.exact(format("%.2fx", change.speedUp())),
            speedUp(change.expectedSpeedUp()),
            Figure.exact(time(change.secondsBefore())),
            Figure.exact(time(change.secondsAfter()))),
        change.description(),
        List.of());
  }

  private static Line line(Unmatched query) {
    return Line.exact(
        List.of(time(query.taskSeconds()), query.side()),
        query.description(),
        "in " + query.application() + ": " + query.reason());
  }

  private static Line line(Application application) {
    String remark =
        application.remark() + troubles(application.spillBytes(), application.gpuFaults());
    return new Line(
        figures(application.estimate()),
        title(application),
        notes(remark, application.estimate(), application.limit()));
  }

  private static Line line(QuerySummary query) {
    String remark = query.remark() + troubles(query.spillBytes(), query.gpuFaults());
    List<String> notes = notes(remark, query.estimate(), query.limit());
    query.cannotSee().forEach(spot -> notes.add("cannot see " + spot));
    query.sorts().stream().map(Tables::describe).forEach(notes::add);
    String runs = query.runs() > 1 ? " (" + query.runs() + " runs)" : "";
    return new Line(figures(query.estimate()), query.description() + runs, notes);
  }

  private static List<String> notes(String remark, Estimate estimate, String limit) {
    List<String> notes = new ArrayList<>();
    if (!remark.isEmpty()) {
      notes.add(remark.replaceFirst("^; ", ""));
    }
    risk(estimate).forEach(notes::add);
    if (!estimate.changesNothing() && !limit.isEmpty()) {
      notes.add("afterwards limited by " + limit);
    }
    return notes;
  }

  private static Stream<String> risk(Estimate estimate) {
    double worst = Math.min(estimate.cpuSavedSeconds().low(), estimate.gpuSavedSeconds().low());
    return worst < 0 ? Stream.of("may lose up to " + time(-worst)) : Stream.empty();
  }

  private static String describe(SortFinding sort) {
    String rows = sort.rows() == 0 ? "" : format("%,d rows; ", sort.rows());
    return sort.operator()
        + ": "
        + rows
        + sort.verdict()
        + troubles(sort.spillBytes(), sort.gpuFaults());
  }

  private static String troubles(long spillBytes, long gpuFaults) {
    return (spillBytes == 0 ? "" : "; spilled " + Utils.bytesToString(spillBytes))
        + (gpuFaults == 0 ? "" : "; GPU faults: " + gpuFaults);
  }

  private static List<Figure> figures(Estimate estimate) {
    Figure time = Figure.exact(time(estimate.taskSeconds()));
    Figure none = Figure.exact("-");
    return estimate.changesNothing()
        ? List.of(time, none, none, none, none)
        : List.of(
            time,
            saving(estimate.cpuSavedSeconds()),
            speedUp(estimate.cpuSpeedUp()),
            saving(estimate.gpuSavedSeconds()),
            speedUp(estimate.gpuSpeedUp()));
  }

  private static Figure saving(Bounds seconds) {
    return new Figure(
        time(seconds.likeliest()), time(seconds.low()) + " to " + time(seconds.high()));
  }

  private static Figure speedUp(Bounds ratio) {
    int digits = ratio.likeliest() < 2 ? 2 : 1;
    String number = "%." + digits + "f";
    return new Figure(
        format(number + "x", ratio.likeliest()),
        ratio.low() == ratio.high()
            ? ""
            : format(number + "-" + number + "x", ratio.low(), ratio.high()));
  }

  static String time(double seconds) {
    double size = Math.abs(seconds);
    if (size >= 7200) {
      return format("%,.1f h", seconds / 3600);
    }
    if (size >= 120) {
      return format("%.1f min", seconds / 60);
    }
    return size >= 1 ? format("%.1f s", seconds) : Math.round(seconds * 1000) + " ms";
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
