package dev.sortie.internal.compat;

import java.util.Optional;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;

/** Finds the query that the driver's current thread works for. */
public final class RunningQuery {
  private RunningQuery() {}

  /** Empty for a plan that runs as an RDD. */
  public static Optional<QueryExecution> in(SparkContext context) {
    return Optional.ofNullable(context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()))
        .map(id -> SQLExecution.getQueryExecution(Long.parseLong(id)));
  }
}
