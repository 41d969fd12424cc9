package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.compatibility.parquet.files.ManifestAudit;
import dev.sortie.compatibility.parquet.files.ManifestAudit.ColumnMetrics;
import dev.sortie.compatibility.parquet.files.ParquetFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;

/** One table of a draw, with the data files that each step added, each held to its entry. */
final class TableHistory {
  final String name;

  /** Empty, or the class of the cause of the step that failed. */
  String failure = "";

  final List<List<DataFile>> added = new ArrayList<>();

  private final Warehouse warehouse;
  private final TableDraw draw;
  private final boolean bySortie;
  private final Map<Path, DataFile> files = new HashMap<>();

  record DataFile(ParquetFile contents, Row entry, Map<Integer, ColumnMetrics> metrics) {}

  TableHistory(Warehouse warehouse, TableDraw draw, String table, boolean bySortie)
      throws Exception {
    this.warehouse = warehouse;
    this.draw = draw;
    this.bySortie = bySortie;
    name = "ice.db." + table;
    warehouse.create(table, draw.schema, draw.properties);
    warehouse.spark.conf().set(Warehouse.WRITER, bySortie);
    List<Set<Path>> onDisk = new ArrayList<>();
    for (TableDraw.TableStep step : draw.steps) {
      try {
        warehouse.spark.sql(step.statement().replace("$t", name));
      } catch (Exception e) {
        warehouse.tasks.awaitIdle(warehouse.spark.sparkContext());
        failure = step.kind() + ": " + ExceptionUtils.getRootCauseMessage(e).replace(table, "");
        break;
      }
      onDisk.add(warehouse.filesOnDisk(table));
    }
    audit(onDisk);
  }

  private void audit(List<Set<Path>> onDisk) throws IOException {
    Set<Path> listed = new HashSet<>();
    boolean countsNullStructs = bySortie || !Warehouse.icebergVersion().startsWith("1.11.");
    for (Row entry :
        warehouse.read(
            "SELECT content, file_path, spec_id, record_count, file_size_in_bytes, column_sizes,"
                + " value_counts, null_value_counts, nan_value_counts, lower_bounds, upper_bounds,"
                + " split_offsets, sort_order_id FROM "
                + name
                + ".all_files")) {
      Path path = Warehouse.pathOf(entry);
      if (!path.toString().endsWith(".parquet") || !listed.add(path)) {
        continue;
      }
      ParquetFile file = new ParquetFile(path);
      boolean isData = entry.<Integer>getAs("content") == 0;
      assertEquals(bySortie && isData, file.isSorties(), () -> path + " is Sortie's");
      if (isData) {
        files.put(
            path,
            new DataFile(
                file,
                entry,
                ManifestAudit.check(file, entry, draw::metricsMode, countsNullStructs)));
      }
    }
    Set<Path> before = Set.of();
    for (Set<Path> after : onDisk) {
      added.add(
          after.stream()
              .filter(Predicate.not(before::contains))
              .map(files::get)
              .filter(Objects::nonNull)
              .toList());
      before = after;
    }
    assertEquals(before, listed, "the files on disk");
  }

  List<DataFile> live() {
    return warehouse.read("SELECT file_path FROM " + name + ".data_files").stream()
        .map(entry -> files.get(Warehouse.pathOf(entry)))
        .toList();
  }

  /** By their ids, as Iceberg's reader gives them. */
  Map<Integer, InternalRow> rows() {
    return warehouse.withoutSortie(
        () ->
            Stream.of(warehouse.spark.table(name).queryExecution().executedPlan().executeCollect())
                .collect(Collectors.toMap(row -> row.getInt(0), row -> row)));
  }

  /** The ids that each filter finds, each in a scan of its own. */
  Set<Row> filtered() {
    String query =
        IntStream.range(0, draw.filters.size())
            .mapToObj(i -> "SELECT %d, id FROM %s WHERE %s".formatted(i, name, draw.filters.get(i)))
            .collect(Collectors.joining(" UNION ALL "));
    return new HashSet<>(warehouse.read(query));
  }

  /** How many rows of the first append have another row id than they got then. */
  long changedRowIds() {
    long first =
        warehouse
            .read("SELECT snapshot_id FROM " + name + ".snapshots WHERE parent_id IS NULL")
            .get(0)
            .getLong(0);
    Set<Row> then =
        new HashSet<>(
            warehouse.read("SELECT id, _row_id FROM " + name + " VERSION AS OF " + first));
    return warehouse
        .read("SELECT id, _row_id FROM " + name + " WHERE id + 0 < " + draw.rows.size())
        .stream()
        .filter(row -> !then.contains(row))
        .count();
  }
}
