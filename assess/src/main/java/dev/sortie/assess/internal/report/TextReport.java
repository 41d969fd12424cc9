package dev.sortie.assess.internal.report;

import dev.sortie.assess.internal.model.Assessment;
import dev.sortie.assess.internal.report.Tables.Figure;
import dev.sortie.assess.internal.report.Tables.Line;
import dev.sortie.assess.internal.report.Tables.Section;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
        Figure figure = line.figures().get(i);
        widths[i] =
            Math.max(widths[i], Math.max(figure.value().length(), figure.range().length()) + 2);
      }
    }
    StringBuilder text = new StringBuilder(section.title()).append('\n');
    for (Line line : lines) {
      text.append(row(line, widths, Figure::value)).append("  ").append(line.name()).append('\n');
      String ranges = row(line, widths, Figure::range).stripTrailing();
      if (!ranges.isEmpty()) {
        text.append(ranges).append('\n');
      }
      line.notes()
          .forEach(note -> text.append(" ".repeat(widths[0] + 2)).append(note).append('\n'));
    }
    return text.toString();
  }

  private static String row(Line line, int[] widths, Function<Figure, String> part) {
    return IntStream.range(0, widths.length)
        .mapToObj(i -> StringUtils.leftPad(part.apply(line.figures().get(i)), widths[i]))
        .collect(Collectors.joining());
  }
}
