package dev.sortie.assess.internal.report;

import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.report.Tables.Line;
import dev.sortie.assess.internal.report.Tables.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The tables, for a terminal. */
public final class TextReport {
  private TextReport() {}

  public static String of(Assessment assessment, int top) {
    return Tables.of(assessment, top).stream()
        .map(TextReport::table)
        .collect(Collectors.joining("\n"));
  }

  private static String table(Section section) {
    List<Line> lines = new ArrayList<>(List.of(section.heading()));
    lines.addAll(section.lines());
    int[] widths = new int[section.heading().figures().size()];
    for (Line line : lines) {
      for (int i = 0; i < widths.length; i++) {
        widths[i] = Math.max(widths[i], line.figures().get(i).length() + 2);
      }
    }
    StringBuilder text = new StringBuilder(section.title()).append('\n');
    for (Line line : lines) {
      for (int i = 0; i < widths.length; i++) {
        text.append(StringUtils.leftPad(line.figures().get(i), widths[i]));
      }
      text.append("  ").append(line.name()).append('\n');
      line.notes()
          .forEach(note -> text.append(" ".repeat(widths[0] + 2)).append(note).append('\n'));
    }
    return text.toString();
  }
}
