package dev.sortie.command.internal.report;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;

/** Columns of fixed widths, so that each row can be printed as soon as it is known. */
public final class TextTable {
  /** A longer cell pushes the rest of its row along. */
  public record ColumnHeading(String title, int width, boolean isText) {
    public static ColumnHeading text(String title, int width) {
      return new ColumnHeading(title, width, true);
    }

    public static ColumnHeading figure(String title, int width) {
      return new ColumnHeading(title, width, false);
    }

    private String pad(Object cell) {
      return isText
          ? StringUtils.rightPad(cell.toString(), width)
          : StringUtils.leftPad(cell.toString(), width);
    }
  }

  private final List<ColumnHeading> headings;
  private final boolean isMarkdown;

  private TextTable(List<ColumnHeading> headings, boolean isMarkdown) {
    this.headings = headings;
    this.isMarkdown = isMarkdown;
  }

  public static TextTable plain(ColumnHeading... headings) {
    return new TextTable(List.of(headings), false);
  }

  static TextTable markdown(List<ColumnHeading> headings) {
    return new TextTable(headings, true);
  }

  /** The titles, and Markdown's rule under them. */
  public String head() {
    String titles = row(headings.stream().map(ColumnHeading::title).toArray());
    return isMarkdown
        ? titles + "\n" + row(headings.stream().map(TextTable::rule).toArray())
        : titles;
  }

  /** A line, without its end. It may stop short of the last columns. */
  public String row(Object... cells) {
    List<String> padded =
        IntStream.range(0, cells.length).mapToObj(i -> headings.get(i).pad(cells[i])).toList();
    return isMarkdown ? "| " + String.join(" | ", padded) + " |" : String.join(" ", padded);
  }

  private static String rule(ColumnHeading heading) {
    return "-".repeat(Math.max(2, heading.width() - 1)) + (heading.isText() ? "-" : ":");
  }
}
