package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertIterableEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkConf;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;
import org.apache.spark.storage.RDDInfo;
import org.junit.jupiter.api.Tag;

/**
 * One Spark with Iceberg's and Delta's extensions. Each test does the same to two tables, one with
 * Sortie off. In the statements, {@code %s} stands for the table.
 */
@Tag("table-formats")
abstract class TableFormats {
  /** The key {@code s} is random bytes, so mostly invalid UTF-8. No two rows tie on any key. */
  static final String ROWS =
      "SELECT id, xxhash64(id) k, string(unhex(md5(string(id)))) s, int(id %% 3) p"
          + " FROM range(0, 6000, 1, 2)";

  /** Told apart from the hash exchange with which Delta reads its own log. */
  static final String RANGE_EXCHANGE = "SortieExchange rangepartitioning";

  /** A writer's own sort is in no plan, and shows only as the scope of an RDD. */
  static final String STOCK_SORT = "Sort";

  /** The name of a stage in which Delta samples one column. */
  static final String DELTAS_SAMPLE = "RangePartitionId";

  static final SparkSession SPARK =
      LocalSpark.start(
          new SparkConf()
              .set(
                  "spark.sql.extensions",
                  "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,"
                      + "io.delta.sql.DeltaSparkSessionExtension")
              .set("spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog")
              .set("spark.sql.catalog.ice.type", "hadoop")
              .set("spark.sql.catalog.ice.warehouse", LocalSpark.temporaryFolder().toString())
              .set(
                  "spark.sql.catalog.spark_catalog",
                  "org.apache.spark.sql.delta.catalog.DeltaCatalog")
              .set("spark.databricks.delta.snapshotPartitions", "1")
              .set("spark.sortie.maxRunRows", "700")
              .set("spark.sortie.onFallback", "fail"));

  private static int tables;

  private final String stock;
  private final String ours;

  TableFormats(String namespace) {
    tables++;
    stock = namespace + ".stock" + tables;
    ours = namespace + ".ours" + tables;
  }

  /** Runs a statement on both tables, and returns the operators that it ran with Sortie on. */
  List<String> run(String statement) {
    assertFalse(operators(stock, statement).stream().anyMatch(name -> name.startsWith("Sortie")));
    return operators(ours, statement);
  }

  /** Sortie did all the sorting, with at least these operators. */
  void assertTaken(String statement, String... expected) {
    List<String> operators = run(statement);
    assertTrue(operators.containsAll(List.of(expected)), operators::toString);
    assertFalse(operators.stream().anyMatch(Operators.STOCK_SORTS::contains), operators::toString);
  }

  /** Stock Spark reads both tables. */
  void assertSameRows(String query) {
    List<String> expected = read(stock, query);
    assertFalse(expected.isEmpty());
    assertIterableEquals(expected, read(ours, query));
  }

  List<String> readOurs(String query) {
    return read(ours, query);
  }

  private static List<String> read(String table, String query) {
    SPARK.conf().set("spark.sortie.enabled", false);
    return SPARK.sql(query.formatted(table)).collectAsList().stream().map(Row::toString).toList();
  }

  /** A listener on the context, since a procedure runs its queries in a session of its own. */
  private List<String> operators(String table, String statement) {
    SPARK.conf().set("spark.sortie.enabled", table.equals(ours));
    List<String> operators = new CopyOnWriteArrayList<>();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onOtherEvent(SparkListenerEvent event) {
            if (event instanceof SparkListenerSQLExecutionEnd end) {
              operators.addAll(Operators.of(end.qe().executedPlan()));
              if (end.qe().executedPlan().toString().contains(RANGE_EXCHANGE)) {
                operators.add(RANGE_EXCHANGE);
              }
            }
          }

          @Override
          public void onStageSubmitted(SparkListenerStageSubmitted event) {
            if (event.stageInfo().name().startsWith(DELTAS_SAMPLE)) {
              operators.add(DELTAS_SAMPLE);
            }
            for (RDDInfo rdd : Operators.<RDDInfo>sequence(event.stageInfo(), "rddInfos")) {
              if (rdd.scope().isDefined() && rdd.scope().get().name().equals(STOCK_SORT)) {
                operators.add(STOCK_SORT);
              }
            }
          }
        };
    drainEvents();
    SPARK.sparkContext().addSparkListener(listener);
    try {
      SPARK.sql(statement.formatted(table)).collectAsList();
      drainEvents();
    } finally {
      SPARK.sparkContext().removeSparkListener(listener);
    }
    return operators;
  }

  private static void drainEvents() {
    try {
      SPARK.sparkContext().listenerBus().waitUntilEmpty(60_000);
    } catch (TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  /** Each of Sortie's files holds its rows in the order of the keys. */
  void assertFilesSortedBy(String keys, String file, String position) {
    String query =
        "SELECT count_if(a <> b) FROM (SELECT rank() OVER (PARTITION BY f ORDER BY %s) a,"
            + " rank() OVER (PARTITION BY f ORDER BY n) b FROM (SELECT *, %s f, %s n FROM %%s))";
    assertEquals(List.of("[0]"), readOurs(query.formatted(keys, file, position)));
  }
}
