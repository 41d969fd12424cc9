package dev.sortie.internal.log;

import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.SQLExecution;
import scala.Option;

/** What the log calls the query that this thread works for. */
public final class QueryName {
  private QueryName() {}

  /** By the id that Spark's UI shows. */
  public static String current() {
    TaskContext task = TaskContext.get();
    if (task != null) {
      return of(task);
    }
    Option<SparkContext> driver = SparkContext$.MODULE$.getActive();
    String id =
        driver.isDefined() ? driver.get().getLocalProperty(SQLExecution.EXECUTION_ID_KEY()) : null;
    return id == null ? "a query that has no id yet" : "query " + id;
  }

  public static String of(TaskContext task) {
    String id = task.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id == null ? "stage " + task.stageId() : "query " + id;
  }
}
