package dev.sortie.it.plans;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.it.fixtures.oracle.Answer;
import dev.sortie.it.fixtures.oracle.Oracle;
import dev.sortie.it.fixtures.spark.OnEachBackend;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.spark.api.java.function.MapFunction;
import org.apache.spark.api.java.function.MapGroupsWithStateFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.streaming.runtime.StreamingQueryWrapper;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sorts in micro-batches. Each stream reads three files, one to a batch. */
class StreamingTest extends OnEachBackend {
  private Dataset<Row> stream;

  @BeforeEach
  void createStream(@TempDir Path folder) {
    set("spark.sql.shuffle.partitions", 2);
    String path = folder.resolve("input").toString();
    spark.range(0, 300, 1, 3).write().parquet(path);
    stream = spark.readStream().schema("id BIGINT").option("maxFilesPerTrigger", 1).parquet(path);
  }

  @Test
  void ordersACompleteAggregate() {
    Dataset<Row> counts = stream.selectExpr("int(sqrt(id)) k").groupBy("k").count();
    oracle.assertSameAnswer(() -> run(counts.orderBy("count", "k"), "complete"), Oracle.SORT);
  }

  @Test
  void leavesAnAggregateThatKeepsState() {
    Dataset<Row> latest =
        stream.selectExpr("id % 7 k", "id").groupBy("k").agg(functions.expr("max_by(hex(id), id)"));
    Answer answer = oracle.assertSameAnswer(() -> run(latest, "update"), Oracle.SORT);
    assertEquals(List.of(), answer.nodes(Oracle.GROUP_LIMIT));
  }

  @Test
  void groupsRowsForAStatefulFunction() {
    MapGroupsWithStateFunction<Long, Long, Long, Long> runningSum =
        (key, ids, state) -> {
          state.update(state.exists() ? state.get() : 0L);
          ids.forEachRemaining(id -> state.update(state.get() + id));
          return state.get();
        };
    Dataset<Long> sums =
        stream
            .as(Encoders.LONG())
            .groupByKey((MapFunction<Long, Long>) id -> id % 7, Encoders.LONG())
            .mapGroupsWithState(runningSum, Encoders.LONG(), Encoders.LONG());
    oracle.assertSameAnswer(() -> run(sums, "update"), Oracle.SORT);
  }

  private Answer run(Dataset<?> result, String mode) {
    String sink = spark.catalog().currentDatabase();
    try {
      StreamingQuery query =
          result
              .writeStream()
              .format("memory")
              .queryName(sink)
              .outputMode(mode)
              .trigger(Trigger.AvailableNow())
              .start();
      query.processAllAvailable();
      query.stop();
      assertEquals(3, query.recentProgress().length);
      SparkPlan plan =
          ((StreamingQueryWrapper) query).streamingQuery().lastExecution().executedPlan();
      return new Answer(Answer.collect(spark.table(sink)).rows(), plan);
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
  }
}
