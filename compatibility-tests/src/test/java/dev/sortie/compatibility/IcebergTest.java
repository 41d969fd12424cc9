package dev.sortie.compatibility;

import static dev.sortie.compatibility.Operators.EXCHANGE;
import static dev.sortie.compatibility.Operators.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergTest extends TableFormats {
  /** Iceberg decodes strings as it writes them, so these are valid UTF-8. */
  private static final String TEXT_ROWS = "SELECT id, k, hex(s) s, p FROM (" + ROWS + ")";

  private static final String ALL_ROWS = "SELECT * FROM %s ORDER BY id";

  IcebergTest() {
    super("ice.db");
  }

  private void create(String partitioning, String changes) {
    run(
        "CREATE TABLE %s (id long, k long, s string, p int) USING iceberg "
            + partitioning
            + " TBLPROPERTIES ('write.delete.mode' = 'merge-on-read', 'write.merge.mode' = '"
            + changes
            + "')");
  }

  private void deleteSome() {
    run("DELETE FROM %s WHERE id %% 7 = 0");
    assertNotEquals(List.of("[0]"), readOurs("SELECT count(*) FROM %s.delete_files"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "s DESC, k|1|true",
        "s DESC, k|3|false",
        "zorder(k, s)|1|false",
        "zorder(k, s)|3|true"
      })
  void rewritesDataFilesIntoStockSparksOrder(String order, int partitionsPerFile, boolean deletes) {
    create("", "merge-on-read");
    run("INSERT INTO %s " + TEXT_ROWS);
    if (deletes) {
      deleteSome();
    }
    assertTaken(
        "CALL ice.system.rewrite_data_files(table => '%s', strategy => 'sort', sort_order => '"
            + order
            + "', options => map('rewrite-all', 'true', 'shuffle-partitions-per-file', '"
            + partitionsPerFile
            + "'))",
        partitionsPerFile == 1 ? new String[] {SORT} : new String[] {SORT, EXCHANGE});
    assertEquals(List.of("[1]"), readOurs("SELECT count(*) FROM %s.data_files"));
    assertSameRows("SELECT * FROM %s ORDER BY _pos");
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "hash", "range"})
  void writesInEachDistributionMode(String mode) {
    create("PARTITIONED BY (p, bucket(2, id))", "merge-on-read");
    run("ALTER TABLE %s WRITE ORDERED BY s DESC, k");
    run("ALTER TABLE %s SET TBLPROPERTIES ('write.distribution-mode' = '" + mode + "')");
    assertTaken(
        "INSERT INTO %s " + TEXT_ROWS,
        mode.equals("none") ? new String[] {SORT} : new String[] {SORT, EXCHANGE});
    assertSameRows(ALL_ROWS);
    assertFilesSortedBy("s DESC, k", "_file", "_pos");
  }

  @ParameterizedTest
  @ValueSource(strings = {"copy-on-write", "merge-on-read"})
  void mergesIntoATableWithDeleteFiles(String changes) {
    create("PARTITIONED BY (p)", changes);
    run("ALTER TABLE %s WRITE ORDERED BY k");
    run("INSERT INTO %s " + TEXT_ROWS);
    deleteSome();
    assertTaken(
        "MERGE INTO %s t USING (SELECT /*+ MERGE(r) */ id * 5 id FROM range(2000) r) u"
            + " ON t.id = u.id WHEN MATCHED AND u.id %% 2 = 0 THEN DELETE"
            + " WHEN MATCHED THEN UPDATE SET s = 'changed'"
            + " WHEN NOT MATCHED THEN INSERT (id, k, s, p) VALUES (u.id, -u.id, NULL, 1)",
        SORT, EXCHANGE);
    assertSameRows(ALL_ROWS);
    assertFilesSortedBy("k", "_file", "_pos");
  }
}
