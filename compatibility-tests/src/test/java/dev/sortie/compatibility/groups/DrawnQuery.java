package dev.sortie.compatibility.groups;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A query of the sample tables, which have an {@code id} and each {@link SampleColumn}. */
interface DrawnQuery {
  String ROWS = "sample_rows";

  /** The same rows in Parquet. */
  String FILES = "sample_files";

  Dataset<Row> in(SparkSession spark);

  /** Every query of a kind must give the same keys, since none is unset. */
  Map<String, String> settings();

  /** Whether the plan that ran under Sortie has the operators that it should. */
  boolean ranAsExpected(String plan);
}
