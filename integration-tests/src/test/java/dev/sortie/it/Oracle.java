package dev.sortie.it;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.monotonically_increasing_id;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.command.internal.Plans;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;

/** Holds Sortie to stock Spark, which is the same session with Sortie turned off. */
record Oracle(SparkSession spark) {
  static final String SORT = "SortieSort";
  static final String EXCHANGE = "SortieExchange";
  static final String TOP_K = "SortieTopK";

  private static final String ENABLED = "spark.sortie.enabled";
  private static final String RADIX_SORT = "spark.sql.sort.enableRadixSort";
  private static final String POSITION = "input_position";

  /** Runs the action on stock Spark, whose local sort is stable without its radix sort. */
  <T> T stock(Supplier<T> action) {
    spark.conf().set(ENABLED, false);
    spark.conf().set(RADIX_SORT, false);
    try {
      return action.get();
    } finally {
      spark.conf().unset(ENABLED);
      spark.conf().unset(RADIX_SORT);
    }
  }

  /** The query gives stock Spark's rows in order, and its plan has the named operators. */
  Answer assertSame(String sql, String... operators) {
    return assertSame(() -> spark.sql(sql), operators);
  }

  Answer assertSame(Supplier<Dataset<?>> query, String... operators) {
    return assertSameAnswer(() -> Answer.collect(query.get()), operators);
  }

  Answer assertSameAnswer(Supplier<Answer> query, String... operators) {
    return assertAgree(stock(query), query.get(), operators);
  }

  /** {@code orderBy} gives the rows in order, with ties in input order. For large inputs too. */
  Answer assertStableOrderBy(Dataset<Row> input, Column... keys) {
    Answer expected = stock(() -> Answer.fingerprint(stableOrder(input, keys)));
    return assertAgree(expected, Answer.fingerprint(input.orderBy(keys)), SORT);
  }

  Answer assertAgree(Answer expected, Answer actual, String... operators) {
    assertSameRows(expected, actual);
    assertPlan(expected.plan(), actual.plan());
    for (String operator : operators) {
      assertFalse(
          actual.nodes(operator).isEmpty(), () -> "no " + operator + " in " + actual.plan());
    }
    return actual;
  }

  static void assertSameRows(Answer expected, Answer actual) {
    assertEquals(List.of(), Plans.sortieNodes(expected.plan()), "Sortie ran while turned off");
    assertIterableEquals(expected.rows(), actual.rows(), () -> actual.plan().toString());
  }

  /** Sortie took every sort, and planned no more sorts or exchanges than stock Spark. */
  void assertPlan(SparkPlan stock, SparkPlan actual) {
    assertNoOtherSorter(actual);
    Supplier<String> plans = () -> "stock Spark: " + stock + "Sortie: " + actual;
    assertEquals(Plans.stockSorts(stock).isEmpty(), sorts(actual).isEmpty(), plans);
    assertTrue(sorts(actual).size() <= Plans.stockSorts(stock).size(), plans);
    assertTrue(shuffles(actual) <= shuffles(stock), plans);
  }

  /** Neither stock Spark nor the other back end did any sorting. */
  void assertNoOtherSorter(SparkPlan plan) {
    assertEquals(List.of(), Plans.stockSorts(plan), "sorts left to Spark");
    String backend = spark.conf().get("spark.sortie.backend", "auto");
    if (!backend.equals("auto")) {
      String other = backend.equals("gpu") ? "cpuRuns" : "gpuRuns";
      assertEquals(0, Plans.total(Plans.sortieNodes(plan), other), other);
    }
  }

  static List<SparkPlan> sorts(SparkPlan plan) {
    return Plans.sortieNodes(plan).stream()
        .filter(node -> List.of(SORT, TOP_K).contains(node.nodeName()))
        .toList();
  }

  /** What a stable {@code orderBy} must give, in a form that stock Spark can be held to. */
  static Dataset<Row> stableOrder(Dataset<Row> input, Column... keys) {
    return input
        .withColumn(POSITION, monotonically_increasing_id())
        .orderBy(Stream.concat(Stream.of(keys), Stream.of(col(POSITION))).toArray(Column[]::new))
        .drop(POSITION);
  }

  /** The error conditions of an exception and its causes. */
  static List<String> conditions(Throwable error) {
    return Stream.iterate(error, cause -> cause != null, Throwable::getCause)
        .map(cause -> cause instanceof SparkThrowable known ? known.getCondition() : null)
        .filter(condition -> condition != null)
        .toList();
  }

  private static long shuffles(SparkPlan plan) {
    return Plans.nodes(plan).stream().filter(ShuffleExchangeLike.class::isInstance).count();
  }
}
