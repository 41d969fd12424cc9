package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.iceberg.TableDraw.Effect;
import dev.sortie.compatibility.iceberg.TableHistory.DataFile;
import dev.sortie.compatibility.parquet.files.FileComparison;
import dev.sortie.compatibility.parquet.files.ManifestAudit;
import dev.sortie.compatibility.parquet.files.ManifestAudit.ColumnMetrics;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.commons.lang3.StringUtils;

/** Fails unless a draw leaves the same table with Sortie's writer as with Iceberg's. */
final class TableReferee {
  /** What the draw has put to the test. */
  final Set<String> seen = new TreeSet<>();

  private final Warehouse warehouse;
  private final TableDraw draw;

  TableReferee(Warehouse warehouse, TableDraw draw) {
    this.warehouse = warehouse;
    this.draw = draw;
  }

  void judge() throws Exception {
    draw.settings.forEach(warehouse.spark.conf()::set);
    warehouse.offer("input", draw.schema, draw.rows);
    try {
      compare(
          new TableHistory(warehouse, draw, "stock", false),
          new TableHistory(warehouse, draw, "ours", true));
    } finally {
      warehouse.drop("stock");
      warehouse.drop("ours");
    }
  }

  private void compare(TableHistory stock, TableHistory ours) throws IOException {
    assertEquals(stock.added.size(), ours.added.size(), stock.failure + " / " + ours.failure);
    if (!stock.failure.isEmpty()) {
      seen.add(
          "both fail in "
              + StringUtils.abbreviate(stock.failure.replaceAll("[\\d\\s]+", " "), 130));
    }
    boolean hasRows = false;
    boolean dependsOnFiles = false;
    for (int i = 0; i < stock.added.size(); i++) {
      TableDraw.TableStep step = draw.steps.get(i);
      seen.add(step.kind());
      // Which rows are copied, and so get a new column or layout, depends on where files end.
      dependsOnFiles |= hasRows && step.effect() == Effect.NONE;
      if (step.effect() == Effect.WRITES) {
        assertEquals(merged(stock.added.get(i)), merged(ours.added.get(i)), step.kind());
      }
      compareTwins(stock.added.get(i), ours.added.get(i), !hasRows);
      hasRows |= step.effect() != Effect.NONE;
    }
    if (!dependsOnFiles && draw.steps.stream().anyMatch(step -> step.effect() == Effect.COPIES)) {
      assertEquals(merged(stock.live()), merged(ours.live()), "the live files");
    }
    assertEquals(stock.rows(), ours.rows(), "rows");
    assertEquals(stock.filtered(), ours.filtered(), "filtered rows");
    String version = draw.properties.get("format-version");
    seen.add("format " + version);
    if (version.equals("3") && hasRows && ours.changedRowIds() > 0) {
      assertEquals(stock.changedRowIds(), ours.changedRowIds(), "rows that lost their ids");
    }
  }

  /** Row ids follow the order of the files in a commit. */
  private static Map<Integer, ColumnMetrics> merged(List<DataFile> files) {
    Map<Integer, ColumnMetrics> all = new TreeMap<>();
    files.forEach(
        file ->
            file.metrics().forEach((id, column) -> all.merge(id, column, ColumnMetrics::merge)));
    all.keySet().removeIf(id -> id >= ManifestAudit.FIRST_RESERVED_ID);
    return all;
  }

  /** Two files of the same rows have the same entry but for sizes, and the same contents. */
  private void compareTwins(List<DataFile> stock, List<DataFile> ours, boolean isFirst)
      throws IOException {
    Map<List<Object>, DataFile> byRows = new HashMap<>();
    for (DataFile file : stock) {
      byRows.put(ManifestAudit.firstColumn(file.contents()), file);
    }
    boolean rolls = draw.properties.containsKey("write.target-file-size-bytes");
    if (isFirst && rolls) {
      // Each writer looks once in 1,000 rows, and their estimates are not the same to the byte.
      assertEquals(stock.size(), ours.size(), 1 + stock.size() / 2.0, "files");
    }
    for (DataFile file : ours) {
      DataFile twin = byRows.get(ManifestAudit.firstColumn(file.contents()));
      assertTrue(twin != null || rolls || !isFirst, "Iceberg made no file of these rows");
      if (file.contents().rows() % 1000 == 0 && rolls) {
        seen.add("a rolled file");
      }
      if (twin == null) {
        continue;
      }
      assertEquals(merged(List.of(twin)), merged(List.of(file)), "a file's metrics");
      for (String field : List.of("spec_id", "sort_order_id")) {
        assertEquals(twin.entry().<Object>getAs(field), file.entry().getAs(field), field);
      }
      assertEquals(folder(twin), folder(file), "the partition");
      if (file.metrics().keySet().stream().allMatch(id -> id < ManifestAudit.FIRST_RESERVED_ID)) {
        FileComparison.check(twin.contents(), file.contents(), draw.pageOptions, seen::add);
      }
    }
  }

  private static String folder(DataFile file) {
    return Warehouse.pathOf(file.entry()).getParent().toString().replaceFirst(".*/db/\\w+", "");
  }
}
