package dev.sortie.assess.internal.report;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.report.Tables.Figure;
import dev.sortie.assess.internal.report.Tables.Line;
import dev.sortie.assess.internal.report.Tables.Section;

/** The tables and a chart, as one page that loads nothing and runs nothing. */
public final class HtmlReport {
  private static final String HEAD =
      """
      <!DOCTYPE html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <title>Sortie assessment</title>
      <style>
      body { font: 14px/1.45 system-ui, sans-serif; color: #1f2328; max-width: 78em; margin: 2em auto; padding: 0 1em }
      h2 { font-size: 1.15em; margin-top: 2em; overflow-wrap: anywhere }
      table { border-collapse: collapse; width: 100% }
      th, td { padding: .4em .6em; text-align: right; vertical-align: top; white-space: nowrap }
      tr + .figures { border-top: 1px solid #d0d7de }
      .name, .notes { text-align: left; white-space: normal; overflow-wrap: anywhere }
      .name { font-weight: 600; width: 50% }
      .notes { padding-top: 0 } ul { margin: 0; padding-left: 1.2em }
      .range, .notes { color: #59636e; font-size: .9em }
      .warning { border-left: 4px solid #e69f00; padding-left: .6em; overflow-wrap: anywhere }
      .chart { display: grid; grid-template-columns: minmax(0, 2fr) 4fr max-content; gap: .3em 1em; align-items: center }
      .label { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
      .bar { display: flex; height: 1.1em }
      .legend { white-space: nowrap; margin-right: 1em }
      .key { display: inline-block; width: .9em; height: .9em; margin-right: .3em }
      .left { background: #8c959f } .maybe { background: #a6d5f2 } .saved { background: #0072b2 } .added { background: #d55e00 }
      @media (max-width: 45em) {
        tr { display: grid }
        .figures { grid-template-columns: repeat(3, 1fr); padding-top: .4em }
        td[data-heading="saved, GPU"] { grid-column: 2 }
        th { display: none }
        td { padding: .2em 0; text-align: left }
        td[data-heading]::before { content: attr(data-heading); display: block; font-size: .8em; font-weight: 600 }
        .name { grid-column: 1 / -1; width: auto }
        .chart { grid-template-columns: minmax(0, 1fr) 11em }
        .label { grid-column: 1 / -1 }
      }
      </style>
      <h1>Sortie assessment</h1>
      <p>Task time is the sum over all cores. Savings are estimates, for Sortie's CPU back end and with a GPU. A negative one is a loss.</p>
      """;

  private HtmlReport() {}

  public static String of(Assessment assessment, int top) {
    StringBuilder page = new StringBuilder(HEAD);
    for (String warning : assessment.warnings()) {
      page.append("<p class=\"warning\">").append(escapeHtml4(warning)).append("</p>\n");
    }
    page.append(SavingsChart.of(assessment, top));
    for (Section section : Tables.of(assessment, top)) {
      page.append("<h2>").append(escapeHtml4(section.title())).append("</h2>\n<table>\n");
      row(page, section.heading(), section.heading(), "th");
      section.lines().forEach(line -> row(page, section.heading(), line, "td"));
      page.append("</table>\n");
    }
    return page.append("</html>\n").toString();
  }

  private static void row(StringBuilder page, Line heading, Line line, String cell) {
    page.append("<tr class=\"figures\"><%s class=\"name\">".formatted(cell))
        .append(escapeHtml4(line.name()));
    for (int i = 0; i < line.figures().size(); i++) {
      Figure figure = line.figures().get(i);
      // A narrow page has no row of headings, so each cell carries its own.
      page.append("<%s data-heading=\"%s\">".formatted(cell, heading.figures().get(i).value()))
          .append(figure.value());
      if (!figure.range().isEmpty()) {
        page.append("<div class=\"range\">").append(figure.range()).append("</div>");
      }
    }
    page.append("</tr>\n");
    if (!line.notes().isEmpty()) {
      page.append(
          "<tr><td class=\"notes\" colspan=\"%d\"><ul>".formatted(1 + line.figures().size()));
      line.notes().forEach(note -> page.append("<li>").append(escapeHtml4(note)));
      page.append("</ul></tr>\n");
    }
  }
}
