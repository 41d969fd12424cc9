package dev.sortie.command.internal;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;

/** A query to time, the same job with no sort in it, and a check of the query's result. */
interface Job {
  /** Session settings that hold while this job runs, on every side. */
  default Map<String, String> settings() {
    return Map.of();
  }

  /** Undoes the last run, untimed. */
  default void reset() {}

  default boolean alwaysSorts() {
    return true;
  }

  void runFloor();

  void run();

  /** Runs the query on the side that is selected, and fails unless its result is right. */
  void verify(Side side);

  /** Computes every row and column, and keeps none. */
  static void discard(Dataset<Row> rows) {
    rows.write().format("noop").mode(SaveMode.Overwrite).save();
  }

  static List<List<String>> allColumns(Dataset<Row> rows) {
    return List.of(List.of(rows.columns()));
  }
}
