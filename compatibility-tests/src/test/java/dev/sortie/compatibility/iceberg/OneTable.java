package dev.sortie.compatibility.iceberg;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.compatibility.parquet.WatchedFileSystem;
import dev.sortie.compatibility.parquet.files.ParquetFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInstance;

/** Tests that share a Spark, and each make a table of their own. */
@Tag("iceberg")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class OneTable {
  static final String TABLE = "ice.db.t";
  static final int ROWS = 6000;

  Warehouse warehouse;
  SparkSession spark;

  @BeforeAll
  void start() throws IOException {
    warehouse = new Warehouse(System.getProperty("sortie.writes.backend", "cpu"));
    spark = warehouse.spark;
  }

  @AfterAll
  void stop() {
    warehouse.close();
  }

  @AfterEach
  void dropTable() {
    WatchedFileSystem.watcher = WatchedFileSystem.Watcher.NONE;
    spark.conf().unset(Warehouse.WRITER);
    warehouse.drop("t");
  }

  /** The properties are keys and values in turn. */
  void createOrdered(String... properties) throws Exception {
    Map<String, String> all = new HashMap<>();
    for (int i = 0; i < properties.length; i += 2) {
      all.put(properties[i], properties[i + 1]);
    }
    warehouse.create("t", StructType.fromDDL("id bigint, s string"), all);
    spark.sql("ALTER TABLE " + TABLE + " WRITE ORDERED BY s");
  }

  Dataset<Row> rows() {
    return spark.range(0, ROWS, 1, 2).selectExpr("id", "md5(string(id)) s");
  }

  void assertHoldsTheRows() {
    assertEquals(
        new HashSet<>(rows().collectAsList()),
        new HashSet<>(warehouse.read("SELECT * FROM " + TABLE)));
    assertEquals(
        ROWS,
        warehouse.read("SELECT sum(record_count) FROM " + TABLE + ".files").get(0).getLong(0));
  }

  /** For each Parquet file of the table, whether it is Sortie's. */
  Set<Boolean> writers() throws IOException {
    Set<Boolean> bySortie = new HashSet<>();
    for (Path file : warehouse.filesOnDisk("t")) {
      bySortie.add(new ParquetFile(file).isSorties());
    }
    return bySortie;
  }
}
