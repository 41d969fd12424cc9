package dev.sortie.it;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udf;

import org.apache.spark.TaskContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** Makes something happen in the middle of a task. */
final class Tripwire {
  private Tripwire() {}

  /** The {@code id} column, which calls the action when it reaches the given value. */
  static Column idThatCalls(long at, VoidFunction<TaskContext> action) {
    UDF1<Long, Long> function =
        id -> {
          if (id == at) {
            action.call(TaskContext.get());
          }
          return id;
        };
    return udf(function, DataTypes.LongType).asNonNullable().apply(col("id"));
  }
}
