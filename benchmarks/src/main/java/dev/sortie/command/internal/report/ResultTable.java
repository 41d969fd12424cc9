package dev.sortie.command.internal.report;

import static dev.sortie.command.internal.report.TextTable.ColumnHeading.figure;
import static dev.sortie.command.internal.report.TextTable.ColumnHeading.text;
import static java.util.stream.Collectors.joining;

import dev.sortie.command.internal.report.TextTable.ColumnHeading;
import dev.sortie.command.internal.verify.Side;
import dev.sortie.command.internal.verify.WrittenFiles;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Results as Markdown tables, padded so that they also read well in a terminal. */
public final class ResultTable {
  private record TableColumn(ColumnHeading heading, Function<SideResult, String> cell) {}

  private static final List<TableColumn> COLUMNS =
      List.of(
          new TableColumn(text("workload", 17), SideResult::workload),
          new TableColumn(text("side", 8), SideResult::side),
          new TableColumn(figure("median s", 8), result -> number(result.medianSeconds())),
          new TableColumn(
              figure("range s", 11),
              result ->
                  range(Collections.min(result.seconds()), Collections.max(result.seconds()))),
          new TableColumn(figure("speed-up", 8), result -> number(result.speedUpOverStock())),
          new TableColumn(figure("95% of it", 11), ResultTable::interval),
          new TableColumn(figure("x floor", 7), result -> number(result.timesFloor())),
          new TableColumn(figure("CPU s", 6), result -> number(result.cpuSeconds())),
          new TableColumn(figure("sort s", 6), result -> number(result.sortSeconds())),
          new TableColumn(
              figure("shuffle MB", 10),
              result -> result.shuffleBytes() == 0 ? "-" : number(result.shuffleBytes() / 1e6)));

  private static final List<TableColumn> FILE_COLUMNS =
      List.of(
          fileColumn("files", files -> Integer.toString(files.count())),
          fileColumn("row groups", files -> Long.toString(files.rowGroups())),
          fileColumn("file MB", files -> number(files.bytes() / 1e6)),
          new TableColumn(
              figure("x stock", 7),
              result ->
                  result.bytesOverStock() == null
                      ? "-"
                      : String.format(Locale.ROOT, "%.3f", result.bytesOverStock())));

  private ResultTable() {}

  /** A row for each side of each job. */
  public static String full(List<SideResult> results) {
    List<TableColumn> columns = new ArrayList<>(COLUMNS);
    if (results.stream().anyMatch(result -> result.files() != null)) {
      columns.addAll(FILE_COLUMNS);
    }
    return markdown(
        columns.stream().map(TableColumn::heading),
        results.stream()
            .map(result -> columns.stream().map(column -> column.cell().apply(result))));
  }

  /** A row for each job, with each side's seconds and its speed-up over stock Spark. */
  public static String brief(List<SideResult> results) {
    List<String> sides = results.stream().map(SideResult::side).distinct().toList();
    return markdown(
        Stream.concat(Stream.of(text("workload", 0)), sides.stream().map(side -> figure(side, 0))),
        results.stream()
            .map(SideResult::workload)
            .distinct()
            .map(
                workload ->
                    Stream.concat(
                        Stream.of(workload),
                        sides.stream().map(side -> briefCell(results, workload, side)))));
  }

  /** Three significant digits, or whole numbers from 100 up. */
  public static String number(@Nullable Double value) {
    if (value == null) {
      return "-";
    }
    int decimals = value < 1 ? 3 : value < 10 ? 2 : value < 100 ? 1 : 0;
    return String.format(Locale.ROOT, "%." + decimals + "f", value);
  }

  private static String briefCell(List<SideResult> results, String workload, String side) {
    boolean isYardstick = side.equals(Side.FLOOR.label()) || side.equals(Side.STOCK.label());
    return results.stream()
        .filter(result -> result.workload().equals(workload) && result.side().equals(side))
        .map(
            result ->
                number(result.medianSeconds())
                    + " s"
                    + (isYardstick || result.speedUpOverStock() == null
                        ? ""
                        : String.format(Locale.ROOT, " (%.2fx)", result.speedUpOverStock())))
        .findFirst()
        .orElse("-");
  }

  private static TableColumn fileColumn(String title, Function<WrittenFiles, String> cell) {
    return new TableColumn(
        figure(title, title.length()),
        result -> result.files() == null ? "-" : cell.apply(result.files()));
  }

  private static String interval(SideResult result) {
    SideResult.Interval interval = result.speedUpInterval();
    return interval == null ? "-" : range(interval.low(), interval.high());
  }

  private static String range(double low, double high) {
    return number(low) + "-" + number(high);
  }

  private static String markdown(Stream<ColumnHeading> headings, Stream<Stream<String>> rows) {
    TextTable table = TextTable.markdown(headings.toList());
    return Stream.concat(Stream.of(table.head()), rows.map(cells -> table.row(cells.toArray())))
        .collect(joining("\n", "", "\n"));
  }
}
