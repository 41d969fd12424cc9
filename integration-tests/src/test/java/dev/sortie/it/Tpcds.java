package dev.sortie.it;

import static org.apache.spark.sql.functions.col;

import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.ColumnType;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** Generates TPC-DS tables, with the column names that Spark's copies of the queries use. */
final class Tpcds {
  private static final int PARTS = 2;

  private Tpcds() {}

  static List<String> tableNames() {
    return Table.getBaseTables().stream()
        .filter(table -> table != Table.DBGEN_VERSION)
        .map(Table::getName)
        .toList();
  }

  static Dataset<Row> table(SparkSession spark, String name, double scale) {
    io.trino.tpcds.column.Column[] columns = Table.getTable(name).getColumns();
    Column[] typed =
        IntStream.range(0, columns.length)
            .mapToObj(
                i ->
                    col("fields")
                        .getItem(i)
                        .cast(type(columns[i].getType()))
                        .as(columns[i].getName().replace("review_date_sk", "review_date")))
            .toArray(Column[]::new);
    return spark
        .createDataFrame(
            JavaSparkContext.fromSparkContext(spark.sparkContext())
                .parallelize(IntStream.rangeClosed(1, PARTS).boxed().toList(), PARTS)
                .flatMap(part -> rows(Table.getTable(name), scale, part)),
            StructType.fromDDL("fields ARRAY<STRING>"))
        .select(typed);
  }

  private static Iterator<Row> rows(Table table, double scale, int part) {
    Session session =
        Session.getDefaultSession()
            .withScale(scale)
            .withParallelism(PARTS)
            .withChunkNumber(part)
            .withTable(table);
    return StreamSupport.stream(Results.constructResults(table, session).spliterator(), false)
        .filter(rows -> !rows.isEmpty())
        .map(rows -> RowFactory.create((Object) rows.get(0).toArray()))
        .iterator();
  }

  private static String type(ColumnType type) {
    return switch (type.getBase()) {
      case INTEGER, IDENTIFIER -> "int";
      case DATE -> "date";
      case DECIMAL ->
          "decimal("
              + type.getPrecision().orElseThrow()
              + ","
              + type.getScale().orElseThrow()
              + ")";
      case VARCHAR, CHAR, TIME -> "string";
    };
  }
}
