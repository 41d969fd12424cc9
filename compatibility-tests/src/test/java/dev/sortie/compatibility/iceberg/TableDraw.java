package dev.sortie.compatibility.iceberg;

import static java.util.stream.Collectors.joining;

import dev.sortie.compatibility.parquet.draws.IcebergColumns;
import dev.sortie.compatibility.parquet.draws.IcebergColumns.IcebergColumn;
import dev.sortie.compatibility.plans.Dice;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A table, its input, and what is done to it. In a statement, {@code $t} stands for the table, and
 * {@code input} is the input.
 */
final class TableDraw {
  /** Every table starts with these, by which it is partitioned and sorted. */
  private static final String KEYS = "id int NOT NULL, k bigint, p int, t timestamp, s string";

  private static final List<String> TRANSFORMS =
      List.of(
          "p",
          "bucket(2, id)",
          "truncate(1, s)",
          "truncate(600, k)",
          "days(t)",
          "hours(t)",
          "months(t)",
          "years(t)");
  private static final List<String> MODES =
      List.of("none", "counts", "full", "full", "truncate(1)", "truncate(16)", "truncate(5000)");
  private static final long NEW_YEAR_MICROS = 1_704_067_200_000_000L;

  final StructType schema;
  final List<InternalRow> rows;
  final Map<String, String> properties = new TreeMap<>();
  final Map<String, String> settings = new TreeMap<>();
  final List<TableStep> steps = new ArrayList<>();
  final List<String> filters = new ArrayList<>();

  /** The same limits, under parquet-java's names. */
  final Map<String, String> pageOptions = new TreeMap<>();

  private final Dice dice;

  /** What gives each of the table's columns from the input, by now. */
  private final Map<String, String> columns = new LinkedHashMap<>();

  private final List<String> unusedTransforms = new ArrayList<>(TRANSFORMS);

  /** What a step does to the data files. */
  enum Effect {
    NONE,
    /** It writes rows that do not depend on how the earlier ones were cut into files. */
    WRITES,
    /** It rewrites those files that hold a changed row. */
    COPIES
  }

  /** The kind names it in the tally. */
  record TableStep(String kind, Effect effect, String statement) {}

  TableDraw(long seed) {
    dice = new Dice(seed);
    boolean rolls = dice.percent(25);
    int count =
        rolls ? dice.between(5000, 9000) : dice.oneOf(dice.between(8, 40), dice.between(100, 600));
    int width = dice.between(1, rolls ? 2 : 4);
    List<IcebergColumn> drawn = new ArrayList<>();
    StructType all = StructType.fromDDL(KEYS);
    for (int i = 0; i < width; i++) {
      drawn.add(IcebergColumns.draw(dice, "c" + i, count, 200_000 / width / count));
      all = all.add(drawn.get(i).field());
    }
    schema = all;
    rows = IntStream.range(0, count).mapToObj(id -> row(id, drawn)).toList();
    Stream.of(schema.fieldNames()).forEach(name -> columns.put(name, name));
    drawProperties(rolls);
    drawFilters();
    for (int fields = dice.oneOf(0, 0, 1, 1, rolls ? 0 : 2); fields > 0; fields--) {
      addPartitionField();
    }
    alter(
        "an order",
        "WRITE %s BY %s"
            .formatted(
                dice.oneOf(
                    "ORDERED",
                    "ORDERED",
                    "LOCALLY ORDERED",
                    "DISTRIBUTED BY PARTITION LOCALLY ORDERED"),
                order()));
    write("append", Effect.WRITES, "INSERT INTO $t " + select(0, "true"));
    for (int step = 1, last = dice.between(1, 2); step <= last; step++) {
      if (dice.percent(40)) {
        evolve(step);
      }
      drawCommand(step);
    }
  }

  private InternalRow row(int id, List<IcebergColumn> drawn) {
    Stream<Object> keys =
        Stream.of(
            id,
            dice.percent(5) ? null : (Object) (long) dice.between(0, 999),
            dice.oneOf(0, 0, 1, null),
            NEW_YEAR_MICROS + dice.between(-3600, 3599) * 1_000_000L,
            UTF8String.fromString(dice.oneOf("a", "é") + dice.between(0, 99)));
    return new GenericInternalRow(
        Stream.concat(keys, drawn.stream().map(column -> column.values().get())).toArray());
  }

  private void drawProperties(boolean rolls) {
    properties.put("format-version", dice.oneOf("1", "2", "2", "2", "3", "3"));
    for (String command : List.of("delete", "update", "merge")) {
      boolean onRead = !properties.get("format-version").equals("1") && dice.percent(50);
      properties.put("write." + command + ".mode", onRead ? "merge-on-read" : "copy-on-write");
    }
    if (rolls) {
      properties.put("write.target-file-size-bytes", dice.oneOf("1", "30000", "90000"));
    }
    maybe(50, "write.parquet.compression-codec", null, "snappy", "uncompressed", "ZSTD");
    maybe(20, "write.parquet.compression-level", null, "1", "7");
    maybe(50, "write.parquet.row-group-size-bytes", null, "1", "3000", "40000");
    maybe(40, "write.parquet.page-size-bytes", "parquet.page.size", "64", "2000");
    maybe(40, "write.parquet.page-row-limit", "parquet.page.row.count.limit", "7", "100", "1500");
    maybe(30, "write.parquet.dict-size-bytes", "parquet.dictionary.page.size", "64", "1000");
    maybe(10, "parquet.enable.dictionary", "parquet.enable.dictionary", "false");
    maybe(
        20,
        "write.parquet.row-group-check-min-record-count",
        "parquet.page.size.row.check.min",
        "10",
        "300");
    maybe(20, "write.spark.fanout.enabled", null, "true");
    maybe(50, "write.metadata.metrics.default", null, MODES.toArray(String[]::new));
    // Iceberg gives a column that the table is sorted by bounds, unless it is told otherwise.
    for (String key : List.of("id", "k", "p", "t", "s")) {
      properties.put("write.metadata.metrics.column." + key, dice.among(MODES));
    }
    pageOptions.putIfAbsent("parquet.dictionary.page.size", String.valueOf(2 << 20));
    settings.put("spark.sql.adaptive.enabled", String.valueOf(dice.percent(75)));
    settings.put("spark.sql.autoBroadcastJoinThreshold", dice.oneOf("-1", "10m"));
    settings.put("spark.sql.sources.partitionOverwriteMode", dice.oneOf("static", "dynamic"));
  }

  private void maybe(int percent, String key, String parquetKey, String... values) {
    if (dice.percent(percent)) {
      properties.put(key, dice.oneOf(values));
      if (parquetKey != null) {
        pageOptions.put(parquetKey, properties.get(key));
      }
    }
  }

  String metricsMode(String column) {
    return properties.getOrDefault(
        "write.metadata.metrics.column." + column,
        properties.getOrDefault("write.metadata.metrics.default", "truncate(16)"));
  }

  /** Each compares a leaf with a value that it has, so that some files are pruned and some not. */
  private void drawFilters() {
    for (int i = 0; i < 3; i++) {
      int field = i == 0 ? dice.between(0, 4) : dice.between(5, schema.size() - 1);
      StructField leaf = schema.fields()[field];
      String name = leaf.name();
      Object value = dice.among(rows).get(field, leaf.dataType());
      while (leaf.dataType() instanceof StructType struct) {
        field = dice.between(0, struct.size() - 1);
        leaf = struct.fields()[field];
        name += "." + leaf.name();
        value = value == null ? null : ((InternalRow) value).get(field, leaf.dataType());
      }
      DataType type = leaf.dataType();
      if (value == null || type instanceof ArrayType || type instanceof MapType) {
        filters.add(name + dice.oneOf(" IS NULL", " IS NOT NULL"));
      } else {
        filters.add(name + dice.oneOf(" = ", " = ", " <= ", " >= ") + literal(value, type));
      }
    }
  }

  private static String literal(Object value, DataType type) {
    if (value instanceof UTF8String text) {
      return "CAST(X'%s' AS string)".formatted(HexFormat.of().formatHex(text.getBytes()));
    }
    if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      return "CAST(timestamp_micros(%dL) AS %s)".formatted((Long) value / 2 * 2, type.sql());
    }
    return new Literal(value, type).sql();
  }

  private String order() {
    return dice.oneOf("k, id", "s DESC, id", "t, p NULLS LAST, id DESC", "id");
  }

  /** Takes one of each column's, since Iceberg refuses two of a time. */
  private void addPartitionField() {
    String transform = dice.among(unusedTransforms);
    unusedTransforms.removeIf(
        other -> other.equals(transform) || (other.endsWith("(t)") && transform.endsWith("(t)")));
    alter(
        transform.replaceAll("\\(.*", "").replaceAll("^p$", "identity"),
        "ADD PARTITION FIELD " + transform);
  }

  private void evolve(int step) {
    String change = dice.oneOf("add", "add", "rename", "widen", "move", "drop", "partition");
    String added = "added" + step;
    if (change.equals("partition")) {
      addPartitionField();
    } else if (change.equals("widen") && columns.get("p").equals("p")) {
      columns.put("p", "bigint(p)");
      alter("a widened column", "ALTER COLUMN p TYPE bigint");
    } else if (change.equals("rename") && columns.containsKey("c1")) {
      columns.put("`a näme " + step + "`", columns.remove("c1"));
      filters.replaceAll(filter -> filter.replaceFirst("^c1", "`a näme " + step + "`"));
      alter("a renamed column", "RENAME COLUMN c1 TO `a näme " + step + "`");
    } else if (change.equals("drop") && columns.containsKey("c0")) {
      columns.remove("c0");
      filters.removeIf(filter -> filter.startsWith("c0"));
      alter("a dropped column", "DROP COLUMN c0");
    } else if (change.equals("move")) {
      alter("a moved column", "ALTER COLUMN s AFTER id");
    } else {
      columns.put(
          added, "IF(id % 5 = 0, NULL, named_struct('x', IF(id % 7 = 0, double('NaN'), id / 3)))");
      filters.add(added + dice.oneOf(".x > 30", ".x = double('NaN')"));
      alter("an added column", "ADD COLUMN " + added + " struct<x: double>");
    }
  }

  private void drawCommand(int step) {
    String changed = "id %% 4 = %d".formatted(dice.between(0, 3));
    switch (dice.oneOf(
        "append", "overwrite", "merge", "merge", "update", "delete", "sort", "zorder")) {
      case "append" -> write("append", Effect.WRITES, "INSERT INTO $t " + select(step, changed));
      case "overwrite" ->
          write("overwrite", Effect.WRITES, "INSERT OVERWRITE $t " + select(step, "p = 0"));
      case "update" -> change("update", "UPDATE $t SET k = 999 - k, s = 'a' WHERE " + changed);
      case "delete" -> change("delete", "DELETE FROM $t WHERE " + changed);
      case "merge" ->
          change(
              "merge",
              ("MERGE INTO $t t USING (%s UNION ALL %s) u ON t.id = u.id"
                      + " WHEN MATCHED AND u.id %% 3 = 0 THEN DELETE"
                      + " WHEN MATCHED THEN UPDATE SET k = u.id %% 1000"
                      + " WHEN NOT MATCHED AND u.id >= %d THEN INSERT *")
                  .formatted(query(0, changed), query(step, "id % 5 = 1"), rows.size()));
      case "sort" -> rewrite("sort", order());
      default -> rewrite("zorder", dice.oneOf("zorder(k, id)", "zorder(s, t, id)"));
    }
  }

  private String select(int step, String condition) {
    return "BY NAME " + query(step, condition);
  }

  /** Each step's new rows have ids of their own. */
  private String query(int step, String condition) {
    return columns.entrySet().stream()
        .map(
            column ->
                (column.getKey().equals("id") ? "id + " + step * rows.size() : column.getValue())
                    + " AS "
                    + column.getKey())
        .collect(joining(", ", "SELECT ", " FROM input WHERE " + condition));
  }

  private void change(String command, String statement) {
    String mode = properties.get("write." + command + ".mode");
    write(
        command + " " + mode,
        mode.equals("copy-on-write") ? Effect.COPIES : Effect.WRITES,
        statement);
  }

  private void rewrite(String kind, String order) {
    write(
        "rewrite by " + kind,
        Effect.WRITES,
        "CALL ice.system.rewrite_data_files(table => '$t', strategy => 'sort', sort_order => '%s', options => map('rewrite-all', 'true', 'target-file-size-bytes', '%d'))"
            .formatted(order, dice.oneOf(1 << 29, 40_000)));
  }

  private void alter(String kind, String change) {
    write(kind, Effect.NONE, "ALTER TABLE $t " + change);
  }

  private void write(String kind, Effect effect, String statement) {
    steps.add(new TableStep(kind, effect, statement));
  }

  @Override
  public String toString() {
    return "%d rows of %s%n%s%n%s%n%s%n%s"
        .formatted(
            rows.size(),
            schema.toDDL(),
            properties,
            settings,
            steps.stream().map(TableStep::statement).collect(joining("\n")),
            StringUtils.abbreviate(filters.toString(), 500));
  }
}
