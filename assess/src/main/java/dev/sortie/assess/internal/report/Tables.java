package dev.sortie.assess.internal.report;

import dev.sortie.assess.internal.model.Application;
import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.model.Bounds;
import dev.sortie.assess.internal.model.Change;
import dev.sortie.assess.internal.model.Estimate;
import dev.sortie.assess.internal.model.QuerySummary;
import dev.sortie.assess.internal.model.SortFinding;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.util.Utils;

/** What the text and the page both show. */
final class Tables {
  private static final List<String> ESTIMATE =
      List.of("task time", "saved, CPU", "speed-up", "saved, GPU", "speed-up");

  /** Figures, and then a name, under which the notes go. */
  record Line(List<String> figures, String name, List<String> notes) {}

  record Section(String title, Line heading, List<Line> lines) {}

  private Tables() {}

  static List<Section> of(Assessment assessment, int top) {
    List<Section> sections = new ArrayList<>();
    if (!assessment.changes().isEmpty() || assessment.unmatchedQueries() > 0) {
      sections.add(changes(assessment));
    }
    List<Application> applications = assessment.applications();
    sections.add(
        new Section(
            "Applications, by the task time that Sortie would save",
            new Line(ESTIMATE, "application", List.of()),
            applications.stream().map(Tables::line).toList()));
    for (Application application : applications.stream().limit(top).toList()) {
      if (!application.queries().isEmpty()) {
        sections.add(
            new Section(
                "Queries of " + title(application),
                new Line(ESTIMATE, "query", List.of()),
                application.queries().stream().limit(top).map(Tables::line).toList()));
      }
    }
    return sections;
  }

  static String title(Application application) {
    return application.id().isEmpty()
        ? application.log()
        : application.name() + " (" + application.id() + ")";
  }

  private static Section changes(Assessment assessment) {
    int unmatched = assessment.unmatchedQueries();
    return new Section(
        "Measured change for each run of a query"
            + (unmatched == 0 ? "" : " (" + unmatched + " more ran only before, or only after)"),
        new Line(
            List.of("task time before", "after", "speed-up", "expected", "elapsed before", "after"),
            "query",
            List.of()),
        assessment.changes().stream().map(Tables::line).toList());
  }

  private static Line line(Change change) {
    return new Line(
        List.of(
            time(change.taskSecondsBefore()),
            time(change.taskSecondsAfter()),
            format("%.2fx", change.speedUp()),
            speedUp(change.expectedSpeedUp()),
            time(change.secondsBefore()),
            time(change.secondsAfter())),
        change.description(),
        List.of());
  }

  private static Line line(Application application) {
    String note =
        application.remark() + troubles(application.spillBytes(), application.gpuFaults());
    boolean gains =
        application.queries().stream().anyMatch(query -> !query.estimate().gainsNothing());
    return new Line(figures(application.estimate(), gains), title(application), sentence(note));
  }

  private static Line line(QuerySummary query) {
    List<String> notes =
        new ArrayList<>(sentence(query.remark() + troubles(query.spillBytes(), query.gpuFaults())));
    query.sorts().stream().map(Tables::describe).forEach(notes::add);
    String runs = query.runs() > 1 ? " (" + query.runs() + " runs)" : "";
    return new Line(
        figures(query.estimate(), !query.estimate().gainsNothing()),
        query.description() + runs,
        notes);
  }

  private static List<String> sentence(String text) {
    return text.isEmpty() ? List.of() : List.of(text.replaceFirst("^; ", ""));
  }

  private static String describe(SortFinding sort) {
    return format("%s: %,d rows; %s", sort.operator(), sort.rows(), sort.verdict())
        + troubles(sort.spillBytes(), sort.gpuFaults());
  }

  private static String troubles(long spillBytes, long gpuFaults) {
    return (spillBytes == 0 ? "" : "; spilled " + Utils.bytesToString(spillBytes))
        + (gpuFaults == 0 ? "" : "; GPU faults: " + gpuFaults);
  }

  private static List<String> figures(Estimate estimate, boolean gains) {
    String time = time(estimate.taskSeconds());
    return !gains
        ? List.of(time, "-", "-", "-", "-")
        : List.of(
            time,
            saving(estimate.cpuSavedSeconds()),
            speedUp(estimate.cpuSpeedUp()),
            saving(estimate.gpuSavedSeconds()),
            speedUp(estimate.gpuSpeedUp()));
  }

  static String saving(Bounds seconds) {
    return time(Math.max(0, seconds.low())) + " to " + time(seconds.high());
  }

  private static String speedUp(Bounds ratio) {
    return format("%.1f-%.1fx", ratio.low(), ratio.high());
  }

  static String time(double seconds) {
    if (seconds >= 7200) {
      return format("%,.1f h", seconds / 3600);
    }
    return seconds >= 120 ? format("%.1f min", seconds / 60) : format("%.1f s", seconds);
  }

  @SuppressWarnings("AnnotateFormatMethod") // Its annotation is not on the class path.
  static String format(String pattern, Object... values) {
    return String.format(Locale.ROOT, pattern, values);
  }
}
