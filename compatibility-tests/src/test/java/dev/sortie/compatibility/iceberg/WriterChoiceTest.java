package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import dev.sortie.Sortie;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which writer a write gets, and what {@code explain} says of it. */
@Order(3)
class WriterChoiceTest extends OneTable {
  private static final String TAKEN = "Iceberg write: taken by Sortie";
  private static final String LEFT = "Iceberg write: left to Iceberg, because ";

  private static String lastLine(CreateTableWriter<Row> write) {
    return Sortie.explain(write).lines().reduce((first, last) -> last).orElseThrow();
  }

  @Test
  void takesAnOrderedAppendAndExplainsItWithoutWriting() throws Exception {
    createOrdered("write.parquet.bloom-filter-enabled.column.s", "false");
    assertEquals(
        List.of(
            "Sort by s ASC NULLS FIRST: taken by Sortie",
            "Range exchange by s ASC NULLS FIRST: taken by Sortie",
            TAKEN),
        Sortie.explain(rows().writeTo(TABLE)).lines().toList());
    assertEquals(Set.of(), writers());
    rows().writeTo(TABLE).append();
    assertEquals(Set.of(true), writers());
    assertHoldsTheRows();
  }

  @ParameterizedTest
  @CsvSource({
    "write.parquet.bloom-filter-enabled.column.s, true, write.parquet.bloom-filter-enabled.column.s is set",
    "write.parquet.stats-enabled.column.s, false, write.parquet.stats-enabled.column.s is set",
    "write.parquet.of-a-later-release, 1, write.parquet.of-a-later-release is set",
    "write.parquet.dict-size-bytes, 300000000, write.parquet.dict-size-bytes is over 268435456",
    "write.parquet.compression-codec, gzip, its codec is gzip",
    "write.format.default, avro, its files are AVRO",
    "format-version, 4, the table's format version is 4"
  })
  void leavesOtherPropertiesToIceberg(String key, String value, String why) throws Exception {
    createOrdered(key, value);
    assertEquals(LEFT + why, lastLine(rows().writeTo(TABLE)));
    if (!key.equals("format-version")) {
      rows().writeTo(TABLE).append();
      assertFalse(writers().contains(true));
      assertHoldsTheRows();
    }
  }

  @Test
  void heedsTheWritesOptionsAndTheSetting() throws Exception {
    createOrdered();
    assertEquals(
        LEFT + "its codec is gzip",
        lastLine(rows().writeTo(TABLE).option("compression-codec", "gzip")));
    spark.conf().set(Warehouse.WRITER, false);
    assertEquals(LEFT + Warehouse.WRITER + " is false", lastLine(rows().writeTo(TABLE)));
  }

  @Test
  void leavesAnEncryptedTableToIceberg() {
    CreateTableWriter<Row> write = rows().orderBy("s").writeTo(TABLE);
    assertEquals(
        LEFT + "the table is encrypted", lastLine(write.tableProperty("encryption.key-id", "k")));
  }

  @Test
  void leavesVariantsToIceberg() throws Exception {
    assumeFalse(spark.version().startsWith("3."));
    Dataset<Row> rows = rows().limit(9).selectExpr("s", "parse_json(string(id)) v").orderBy("s");
    rows.writeTo(TABLE).tableProperty("format-version", "3").create();
    assertEquals(Set.of(false), writers());
    assertEquals(LEFT + "column v holds the type variant", lastLine(rows.writeTo(TABLE)));
  }

  @Test
  void takesANewTableOnlyIfItsRowsAreSorted() throws Exception {
    assertEquals("No sorts.", Sortie.explain(rows().writeTo(TABLE)));
    assertEquals(TAKEN, lastLine(rows().orderBy("s").writeTo(TABLE)));
    assertFalse(spark.catalog().tableExists(TABLE));
    rows().orderBy("s").writeTo(TABLE).create();
    assertEquals(Set.of(true), writers());
    assertHoldsTheRows();
    // The same threads now run tasks that are not marked.
    warehouse.drop("t");
    rows().writeTo(TABLE).create();
    assertEquals(Set.of(false), writers());
  }

  @Test
  void addsColumnsWhenItWritesButNotWhenItExplains() throws Exception {
    createOrdered("write.spark.accept-any-schema", "true");
    var write =
        rows()
            .selectExpr("*", "tinyint(id % 100 - 50) b")
            .writeTo(TABLE)
            .option("mergeSchema", "true");
    assertEquals(TAKEN, lastLine(write));
    assertEquals(2, spark.table(TABLE).columns().length);
    write.append();
    assertEquals(Set.of(true), writers());
    assertEquals(
        ROWS, warehouse.read("SELECT id FROM " + TABLE + " WHERE b = id % 100 - 50").size());
  }

  @Test
  void explainsAWriteThatWouldWidenOrNestOrRankANewColumn() throws Exception {
    warehouse.create(
        "t",
        StructType.fromDDL("id int NOT NULL, s string, n array<struct<a: int>>"),
        Map.of("write.spark.accept-any-schema", "true"));
    spark.sql("ALTER TABLE " + TABLE + " WRITE ORDERED BY id");
    StructType before = spark.table(TABLE).schema();
    var write =
        rows()
            .selectExpr(
                "nullif(id, -1) id",
                "s",
                "array(named_struct('a', id, 'b', s)) n",
                "rank() OVER (PARTITION BY s ORDER BY id) r")
            .writeTo(TABLE)
            .option("mergeSchema", "true");
    assertEquals(
        List.of(
            "Sort by id ASC NULLS FIRST: taken by Sortie",
            "Range exchange by id ASC NULLS FIRST: taken by Sortie",
            "Window over s ASC NULLS FIRST, id ASC NULLS FIRST: taken by Sortie",
            "Sort by s ASC NULLS FIRST, id ASC NULLS FIRST: taken by Sortie",
            TAKEN),
        Sortie.explain(write).lines().map(line -> line.replaceFirst(", which .*", "")).toList());
    spark.catalog().refreshTable(TABLE);
    assertEquals(before, spark.table(TABLE).schema());
    write.append();
    assertEquals(Set.of(true), writers());
  }

  /** From Spark 4.0, to analyze a call is to run it. */
  @Test
  void explainsAMergeAndAProcedureWithoutRunningThem() throws Exception {
    assumeFalse(spark.version().startsWith("3."), "Its parser has no EXPLAIN CALL");
    createOrdered();
    rows().writeTo(TABLE).append();
    String call =
        "CALL ice.system.rewrite_data_files('db.t', 'sort', options => map('rewrite-all', 'true'))";
    String told = Sortie.explain(spark.sql("EXPLAIN " + call));
    assertTrue(told.startsWith("Any sort inside Call: cannot be seen"), told);
    told =
        Sortie.explain(
            spark.sql(
                "EXPLAIN MERGE INTO "
                    + TABLE
                    + " t USING (SELECT * FROM range(9)) r ON t.id = r.id"
                    + " WHEN MATCHED THEN UPDATE SET s = 'new'"));
    assertTrue(
        told.matches("(?s)Sort by [^\n]*s ASC NULLS FIRST: taken by Sortie.*" + TAKEN), told);
    assertEquals(1, warehouse.read("SELECT * FROM " + TABLE + ".snapshots").size());
  }

  @Test
  void makesNoFileOfNoRows() throws Exception {
    createOrdered();
    spark.sql("ALTER TABLE " + TABLE + " WRITE LOCALLY ORDERED BY s");
    rows().where("s = 'none'").writeTo(TABLE).append();
    assertEquals(Set.of(), writers());
  }

  /** Iceberg's bounds of such text are those of what it decodes. */
  @Test
  void givesInvalidTextIcebergsBounds() throws Exception {
    List<Object> bounds = new ArrayList<>();
    for (boolean bySortie : new boolean[] {false, true}) {
      warehouse.drop("t");
      createOrdered();
      spark.conf().set(Warehouse.WRITER, bySortie);
      rows().selectExpr("id", "string(unhex(repeat(s, 2))) s").writeTo(TABLE).append();
      assertEquals(Set.of(bySortie), writers());
      bounds.add(
          warehouse.read(
              "SELECT hex(lower_bounds[2]) l, hex(upper_bounds[2]) FROM "
                  + TABLE
                  + ".files ORDER BY l"));
    }
    assertEquals(bounds.get(0), bounds.get(1));
  }

  @Test
  void rollsItsFilesAtTheTargetSize() throws Exception {
    int target = 400_000;
    List<List<Long>> sizes = new ArrayList<>();
    for (boolean bySortie : new boolean[] {false, true}) {
      warehouse.drop("t");
      createOrdered(
          "write.target-file-size-bytes", "" + target, "write.parquet.page-row-limit", "2000");
      spark.conf().set(Warehouse.WRITER, bySortie);
      spark
          .range(0, 70_000, 1, 1)
          .selectExpr("id", "md5(string(id)) s")
          .writeTo(TABLE)
          .option("distribution-mode", "none")
          .append();
      assertEquals(Set.of(bySortie), writers());
      sizes.add(
          warehouse
              .read("SELECT file_size_in_bytes FROM " + TABLE + ".files ORDER BY file_path")
              .stream()
              .map(file -> file.getLong(0))
              .toList());
    }
    List<Long> ours = sizes.get(1);
    assertEquals(sizes.get(0).size(), ours.size(), sizes::toString);
    assertTrue(ours.size() > 2, sizes::toString);
    ours.subList(0, ours.size() - 1)
        .forEach(bytes -> assertEquals(target, bytes, 0.15 * target, sizes::toString));
    assertTrue(total(ours) <= 1.03 * total(sizes.get(0)), sizes::toString);
  }

  private static long total(List<Long> sizes) {
    return sizes.stream().mapToLong(bytes -> bytes).sum();
  }
}
