package dev.sortie.command.internal.workload;

import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A table whose data files a job rewrites, again and again from the same version. */
interface RewrittenTable {
  void restore();

  /** Rewrites every file, in no order. */
  void copy();

  void zOrder(List<String> columns);

  Dataset<Row> rows();

  /** An expression over {@link #rows} that names a row's file. */
  String file();
}
