package dev.sortie.assess.internal.report;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.sortie.assess.internal.cost.Bounds;
import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.model.Change;
import dev.sortie.assess.internal.model.Estimate;
import dev.sortie.assess.internal.model.QuerySummary;
import java.util.Comparator;
import java.util.List;

/** A bar of task time for each of the queries that matter most. */
final class SavingsChart {
  /** Its seconds, in the order that they are drawn. */
  private record QueryBar(
      String label, double left, double maybe, double saved, double added, String caption) {
    double length() {
      return left + maybe + saved + added;
    }
  }

  private SavingsChart() {}

  static String of(Assessment assessment, int top) {
    if (!assessment.changes().isEmpty()) {
      return draw(
          "Task time before and after",
          key("left", "in both") + key("saved", "saved") + key("added", "added"),
          assessment.changes().stream().limit(top).map(SavingsChart::bar).toList());
    }
    return draw(
        "Task time, and what the CPU back end would save",
        key("left", "remains")
            + key("maybe", "likely saved too")
            + key("saved", "saved at the least")
            + key("added", "may be lost"),
        assessment.applications().stream()
            .flatMap(application -> application.queries().stream())
            .map(SavingsChart::bar)
            .sorted(
                Comparator.comparingDouble((QueryBar bar) -> bar.saved() + bar.maybe())
                    .thenComparingDouble(QueryBar::length)
                    .reversed())
            .limit(top)
            .toList());
  }

  private static QueryBar bar(Change change) {
    double saved = change.taskSecondsBefore() - change.taskSecondsAfter();
    return new QueryBar(
        change.description(),
        Math.min(change.taskSecondsBefore(), change.taskSecondsAfter()),
        0,
        Math.max(0, saved),
        Math.max(0, -saved),
        Tables.time(change.taskSecondsBefore()) + " to " + Tables.time(change.taskSecondsAfter()));
  }

  private static QueryBar bar(QuerySummary query) {
    Estimate estimate = query.estimate();
    double all = estimate.taskSeconds();
    if (estimate.changesNothing()) {
      return new QueryBar(query.description(), all, 0, 0, 0, Tables.time(all));
    }
    Bounds saved = estimate.cpuSavedSeconds();
    double least = Math.max(0, saved.low());
    double likeliest = Math.max(0, saved.likeliest());
    return new QueryBar(
        query.description(),
        all - likeliest,
        likeliest - least,
        least,
        Math.max(0, -saved.low()),
        Tables.time(saved.likeliest()) + " of " + Tables.time(all));
  }

  private static String key(String style, String meaning) {
    return "<span class=\"legend\"><span class=\"key %s\"></span>%s</span> "
        .formatted(style, meaning);
  }

  private static String draw(String title, String legend, List<QueryBar> bars) {
    double longest = bars.stream().mapToDouble(QueryBar::length).max().orElse(0);
    if (longest == 0) {
      return "";
    }
    StringBuilder html =
        new StringBuilder("<h2>" + title + "</h2>\n<p>" + legend + "</p>\n<div class=\"chart\">\n");
    for (QueryBar bar : bars) {
      html.append("<div class=\"label\">").append(escapeHtml4(bar.label())).append("</div>");
      html.append("<div class=\"bar\">")
          .append(part("left", bar.left() / longest))
          .append(part("maybe", bar.maybe() / longest))
          .append(part("saved", bar.saved() / longest))
          .append(part("added", bar.added() / longest));
      html.append("</div><div>").append(bar.caption()).append("</div>\n");
    }
    return html.append("</div>\n").toString();
  }

  private static String part(String style, double share) {
    return Tables.format("<div class=\"%s\" style=\"width: %.2f%%\"></div>", style, 100 * share);
  }
}
