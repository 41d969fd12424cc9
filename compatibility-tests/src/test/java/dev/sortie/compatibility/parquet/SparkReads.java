package dev.sortie.compatibility.parquet;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.parquet.files.ParquetFile;
import dev.sortie.compatibility.plans.Dice;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.UserDefinedType;

/** Reads Sortie's files with both of Spark's readers, which must find the rows of Spark's files. */
final class SparkReads {
  private static final String CODEGEN = "spark.sql.codegen.factoryMode";

  private final SparkSession spark;
  private final StructType schema;

  private SparkReads(SparkSession spark, StructType schema) {
    this.spark = spark;
    this.schema = schema;
  }

  /** Returns false if Spark cannot read its own files, as when a time overflows. */
  static boolean check(SparkSession spark, Written stock, Written ours, Dice dice)
      throws IOException {
    String json =
        new ParquetFile(stock.parquetFiles().get(0))
            .keys()
            .get("org.apache.spark.sql.parquet.row.metadata");
    SparkReads reads = new SparkReads(spark, (StructType) plain(DataType.fromJson(json)));
    List<InternalRow> rows;
    try {
      rows = reads.collect(reads.open(stock, true), true);
    } catch (Exception e) {
      if (ExceptionUtils.indexOfType(e, ArithmeticException.class) < 0) {
        throw e;
      }
      return false;
    }
    Dataset<Row> files = reads.open(ours, true);
    if (dice.percent(30)) {
      assertSameRows(rows, reads.collect(files, true), "all rows");
    }
    for (boolean vectorized : new boolean[] {true, false}) {
      RowFilter filter = RowFilter.of(dice, reads.schema, rows);
      List<InternalRow> expected = rows.stream().filter(filter::keeps).toList();
      List<InternalRow> found = reads.filter(files, filter, vectorized, ours, expected);
      assertSameRows(
          expected,
          found,
          (vectorized ? "the vectorized" : "the row") + " reader's rows where " + filter.column());
    }
    return true;
  }

  /**
   * Reads again without skipping pages after either of two faults that Spark's readers have with
   * its own files too. The vectorized one cannot skip void values. The row reader gives stale
   * values for the last row if that is a page by itself, which changes no count of rows.
   */
  private List<InternalRow> filter(
      Dataset<Row> files,
      RowFilter filter,
      boolean vectorized,
      Written written,
      List<InternalRow> expected)
      throws IOException {
    try {
      List<InternalRow> found = collect(files.where(filter.column()), vectorized);
      if (vectorized
          || found.size() != expected.size()
          || counted(found).equals(counted(expected))
          || !hasPageOfOneRow(written)) {
        return found;
      }
    } catch (Exception e) {
      if (!ExceptionUtils.getRootCauseMessage(e).matches(".*skipValues.*NullTypeUpdater.*")) {
        throw e;
      }
    }
    return collect(open(written, false).where(filter.column()), vectorized);
  }

  private static boolean hasPageOfOneRow(Written written) throws IOException {
    for (Path file : written.parquetFiles()) {
      if (new ParquetFile(file).hasLaterPageOfOneRow()) {
        return true;
      }
    }
    return false;
  }

  /** Spark 3.5 cannot read a nested user-defined type in vectors, nor missing field ids. */
  private static DataType plain(DataType type) {
    if (type instanceof StructType struct) {
      StructType fields = new StructType();
      for (StructField field : struct.fields()) {
        fields = fields.add(field.name(), plain(field.dataType()));
      }
      return fields;
    } else if (type instanceof ArrayType array) {
      return DataTypes.createArrayType(plain(array.elementType()));
    } else if (type instanceof MapType map) {
      return DataTypes.createMapType(map.keyType(), plain(map.valueType()));
    }
    return type instanceof UserDefinedType<?> user ? plain(user.sqlType()) : type;
  }

  /** Without the partition columns, since the folders' names are compared as they are. */
  private Dataset<Row> open(Written written, boolean skipsPages) {
    return spark
        .read()
        .schema(schema)
        .option("recursiveFileLookup", true)
        .option("parquet.filter.columnindex.enabled", skipsPages)
        .parquet(written.folder().toString());
  }

  private List<InternalRow> collect(Dataset<Row> rows, boolean vectorized) {
    spark.conf().set("spark.sql.parquet.enableVectorizedReader", vectorized);
    // This skips the conversion to external rows, and also what tells the tasks the settings.
    spark.sparkContext().setLocalProperty(CODEGEN, spark.conf().get(CODEGEN));
    return List.of(rows.queryExecution().executedPlan().executeCollect());
  }

  /** Spark reads the files in order of size, so the rows' order says nothing. */
  private static void assertSameRows(
      List<InternalRow> expected, List<InternalRow> found, String what) {
    assertEquals(expected.size(), found.size(), what);
    assertTrue(counted(expected).equals(counted(found)), what + " differ");
  }

  private static Map<InternalRow, Long> counted(List<InternalRow> rows) {
    return rows.stream().collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
