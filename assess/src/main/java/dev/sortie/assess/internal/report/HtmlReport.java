package dev.sortie.assess.internal.report;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import dev.sortie.assess.internal.model.Assessment;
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
      th, td { padding: .4em .6em; border-bottom: 1px solid #d0d7de; text-align: right; vertical-align: top; white-space: nowrap }
      .name { text-align: left; white-space: normal; overflow-wrap: anywhere; width: 50% }
      .note { color: #59636e; font-size: .9em }
      .warning { border-left: 4px solid #e69f00; padding-left: .6em; overflow-wrap: anywhere }
      .chart { display: grid; grid-template-columns: minmax(0, 2fr) 4fr max-content; gap: .3em 1em; align-items: center }
      .label { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
      .bar { display: flex; height: 1.1em }
      .key { display: inline-block; width: .9em; height: .9em; margin: 0 .3em 0 1em }
      .left { background: #8c959f } .maybe { background: #a6d5f2 } .saved { background: #0072b2 } .added { background: #d55e00 }
      </style>
      <h1>Sortie assessment</h1>
      <p>Task time is the sum over all cores. Savings are estimates, for Sortie's CPU back end and with a GPU.</p>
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
      row(page, section.heading(), "th");
      section.lines().forEach(line -> row(page, line, "td"));
      page.append("</table>\n");
    }
    return page.append("</html>\n").toString();
  }

  private static void row(StringBuilder page, Line line, String cell) {
    page.append("<tr><").append(cell).append(" class=\"name\">").append(escapeHtml4(line.name()));
    for (String note : line.notes()) {
      page.append("<div class=\"note\">").append(escapeHtml4(note)).append("</div>");
    }
    for (String figure : line.figures()) {
      page.append('<').append(cell).append('>').append(figure);
    }
    page.append("</tr>\n");
  }
}
