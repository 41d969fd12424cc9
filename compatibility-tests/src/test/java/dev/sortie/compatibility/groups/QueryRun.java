package dev.sortie.compatibility.groups;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * What one side made of a query.
 *
 * @param rows in order, as text that tells 0.0 from -0.0; or else the condition of its error
 * @param plan the one that ran
 */
record QueryRun(List<String> rows, boolean failed, String plan) {
  static QueryRun of(DrawnQuery query, SparkSession spark, boolean withSortie) {
    spark.conf().set("spark.sortie.enabled", withSortie);
    return of(query.in(spark), spark);
  }

  /** Whether stock Spark gives this too, for one of the query's columns alone. */
  boolean isStockForOneColumn(DrawnQuery query, SparkSession spark) {
    spark.conf().set("spark.sortie.enabled", false);
    Dataset<Row> all = query.in(spark);
    return Stream.of(all.columns()).anyMatch(name -> equals(of(all.select(name), spark)));
  }

  private static QueryRun of(Dataset<Row> frame, SparkSession spark) {
    SparkPlan plan = frame.queryExecution().executedPlan();
    try {
      InternalRow[] rows = plan.executeCollect();
      SparkPlan ran =
          plan instanceof AdaptiveSparkPlanExec adaptive ? adaptive.executedPlan() : plan;
      return new QueryRun(
          Stream.of(rows).map(row -> text(row, frame.schema())).toList(), false, ran.toString());
    } catch (Exception failure) {
      spark.sparkContext().cancelAllJobs();
      return new QueryRun(
          List.of(condition(failure).orElseThrow(() -> new IllegalStateException(failure))),
          true,
          "");
    }
  }

  /** Empty unless the data caused it. */
  @SuppressWarnings("deprecation") // Spark 3.5 has no getCondition.
  private static Optional<String> condition(Throwable failure) {
    Throwable root = ExceptionUtils.getRootCause(failure);
    if (root instanceof SparkThrowable named && named.getErrorClass() != null) {
      return Optional.of(named.getErrorClass()).filter(name -> !name.startsWith("INTERNAL"));
    }
    return root instanceof ArithmeticException
        ? Optional.of(root.getClass().getName())
        : Optional.empty();
  }

  private static String text(Object value, DataType type) {
    if (value instanceof InternalRow row) {
      StructField[] fields = ((StructType) type).fields();
      return IntStream.range(0, fields.length)
          .mapToObj(i -> field(row, i, fields[i].dataType()))
          .collect(Collectors.joining("|", "(", ")"));
    }
    if (value instanceof ArrayData array) {
      return elements(array, ((ArrayType) type).elementType());
    }
    if (value instanceof MapData map) {
      return elements(map.keyArray(), ((MapType) type).keyType())
          + elements(map.valueArray(), ((MapType) type).valueType());
    }
    return value instanceof byte[] bytes ? Arrays.toString(bytes) : value.toString();
  }

  private static String elements(ArrayData array, DataType type) {
    return IntStream.range(0, array.numElements())
        .mapToObj(i -> field(array, i, type))
        .collect(Collectors.joining("|", "[", "]"));
  }

  private static String field(SpecializedGetters values, int index, DataType type) {
    return values.isNullAt(index) ? "NULL" : text(values.get(index, type), type);
  }
}
