package dev.sortie.command.internal.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The clickstream table that {@code events.sql} defines. */
final class EventsTable {
  private EventsTable() {}

  static Dataset<Row> generate(SparkSession spark, long rows, int files) {
    try {
      String sql = IOUtils.toString(EventsTable.class.getResource("events.sql"), UTF_8);
      // Delta's parser drops a query's parameters.
      return spark.sql(sql.replace(":rows", rows + "L").replace(":files", Integer.toString(files)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
