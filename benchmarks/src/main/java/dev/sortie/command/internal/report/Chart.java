package dev.sortie.command.internal.report;

import dev.sortie.command.internal.verify.Side;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;

/** An SVG bar chart with a panel for each report. Each job's bars have a scale of their own. */
public final class Chart {
  private static final int WIDTH = 760;
  private static final int BARS_LEFT = 270;
  private static final int LONGEST_BAR = 370;
  private static final int BAR_PITCH = 16;
  private static final Map<Side, String> COLOURS =
      Map.ofEntries(
          Map.entry(Side.FLOOR, "#d0d7de"),
          Map.entry(Side.STOCK, "#6e7781"),
          Map.entry(Side.CPU, "#56b4e9"),
          Map.entry(Side.GPU, "#0072b2"),
          Map.entry(Side.AUTO, "#009e73"),
          Map.entry(Side.CPU_SORT, "#aad9f4"),
          Map.entry(Side.GPU_SORT, "#80b8d8"),
          Map.entry(Side.CPU_SPARK_WINDOW, "#c7e5f7"),
          Map.entry(Side.GPU_SPARK_WINDOW, "#a6cde4"),
          Map.entry(Side.COMET, "#e69f00"),
          Map.entry(Side.DUCKDB, "#cc79a7"));

  private final StringBuilder shapes = new StringBuilder();
  private int baseline = 4;

  private Chart() {}

  public static String svg(List<Report> reports) {
    Chart chart = new Chart();
    reports.forEach(chart::panel);
    return String.format(
        Locale.ROOT,
        """
        <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" \
        font-family="sans-serif" font-size="12" fill="#1f2328">
        <title>Whole-query time. Shorter is faster.</title>
        <rect width="100%%" height="100%%" fill="white"/>
        %3$s</svg>
        """,
        WIDTH,
        chart.baseline,
        chart.shapes);
  }

  private void panel(Report report) {
    Environment host = report.environment();
    baseline += 22;
    text(
        12,
        "font-size=\"15\" font-weight=\"bold\"",
        host.taskSlots() + " cores, " + host.backend());
    baseline += 18;
    text(
        12,
        "fill=\"#57606a\"",
        "Whole-query time and speed-up over stock Spark. Shorter is faster.");
    baseline += 24;
    for (String job : report.results().stream().map(SideResult::workload).distinct().toList()) {
      text(12, "font-weight=\"bold\"", job);
      List<SideResult> results =
          report.results().stream().filter(result -> result.workload().equals(job)).toList();
      double slowest = results.stream().mapToDouble(SideResult::medianSeconds).max().orElseThrow();
      results.forEach(result -> bar(result, slowest));
      baseline += 10;
    }
  }

  private void bar(SideResult result, double slowest) {
    Side side = Side.valueOf(result.side().toUpperCase(Locale.ROOT).replace('-', '_'));
    int length = (int) Math.ceil(LONGEST_BAR * result.medianSeconds() / slowest);
    text(BARS_LEFT - 8, "text-anchor=\"end\"", side.title);
    shapes.append(
        String.format(
            Locale.ROOT,
            "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"13\" fill=\"%s\"/>%n",
            BARS_LEFT,
            baseline - 11,
            length,
            COLOURS.get(side)));
    String label = ResultTable.number(result.medianSeconds()) + " s";
    if (result.speedUpOverStock() != null && side != Side.FLOOR && side != Side.STOCK) {
      label += String.format(Locale.ROOT, ", %.1f×", result.speedUpOverStock());
    }
    text(BARS_LEFT + length + 6, side.isSortie() ? "font-weight=\"bold\"" : "", label);
    baseline += BAR_PITCH;
  }

  private void text(int x, String attributes, String content) {
    shapes.append(
        String.format(
            Locale.ROOT,
            "<text x=\"%d\" y=\"%d\" %s>%s</text>%n",
            x,
            baseline,
            attributes,
            StringEscapeUtils.escapeXml10(content)));
  }
}
