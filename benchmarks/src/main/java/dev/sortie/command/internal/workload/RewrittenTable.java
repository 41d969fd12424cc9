package dev.sortie.command.internal.workload;

import dev.sortie.command.internal.spark.Folder;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** A table whose data files a job rewrites, again and again from the same version. */
interface RewrittenTable {
  void restore();

  /** Where a rewrite leaves its files, apart from all others, if Sortie's writer can make them. */
  default Optional<Folder> output() {
    return Optional.empty();
  }

  /** Rewrites every file, in no order. */
  void copy();

  void zOrder(List<String> columns);

  Dataset<Row> rows();

  /** An expression over {@link #rows} that names a row's file. */
  String file();
}
