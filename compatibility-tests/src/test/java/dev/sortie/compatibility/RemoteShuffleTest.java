package dev.sortie.compatibility;

import static dev.sortie.compatibility.Operators.EXCHANGE;
import static dev.sortie.compatibility.Operators.SORT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.compatibility.remote.ClientSide;
import dev.sortie.compatibility.remote.RemoteManager;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code -Dsortie.clients} names the kinds of {@link ClientSide} to use. */
@Tag("remote-shuffle")
class RemoteShuffleTest {
  private static SparkSession root;

  private final SparkSession spark = root.newSession();

  @BeforeAll
  static void start() {
    root =
        LocalSpark.start(
            new SparkConf()
                .set("spark.shuffle.manager", RemoteManager.class.getName())
                .set("spark.sortie.remoteShuffle", "true")
                .set("spark.sortie.maxRunRows", "700"));
  }

  @AfterAll
  static void stop() {
    root.stop();
  }

  static Stream<String> clients() {
    return Stream.of(System.getProperty("sortie.clients", "ClientSide").split(","));
  }

  @BeforeEach
  void makeTheTable() {
    SparkSession.setActiveSession(spark);
    RemoteManager.lostFromEnd = 0;
    spark
        .sql(
            "SELECT id, IF(id % 3 > 0, 0, hash(id) % 99) k, repeat(md5(string(id)), 9) s"
                + " FROM range(0, 12000, 1, 4)")
        .createOrReplaceTempView("t");
  }

  private void assertSameRows(String sql, String stable, String... operators) {
    spark.conf().set("spark.sortie.enabled", false);
    List<Row> expected = spark.sql(stable).collectAsList();
    spark.conf().set("spark.sortie.enabled", true);
    Dataset<Row> query = spark.sql(sql);
    assertEquals(expected, query.collectAsList());
    assertTrue(Operators.of(query).containsAll(List.of(operators)), sql);
  }

  @ParameterizedTest
  @MethodSource("clients")
  void givesSparksRowsWithTiesInOrder(String client) throws ReflectiveOperationException {
    Class<?> kind = Class.forName(ClientSide.class.getPackageName() + "." + client);
    RemoteManager.client = (ClientSide) kind.getConstructor().newInstance();
    String ordered = "SELECT * FROM t ORDER BY k";
    assertSameRows(ordered, ordered + ", id", SORT, EXCHANGE);
    assertSameRows(
        "SELECT * FROM (" + ordered + " LIMIT 5000) WHERE s > ''",
        ordered + ", id LIMIT 5000",
        Operators.TOP_K);
    String costly = "SELECT *, java_method('java.lang.Math', 'abs', id) FROM t ORDER BY k";
    assertSameRows(costly, costly + ", id", SORT, EXCHANGE);

    spark.conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    String mostlyEmpty = "SELECT id, lag(id) OVER (PARTITION BY k ORDER BY id) FROM t WHERE k = 0";
    assertSameRows(mostlyEmpty, mostlyEmpty, SORT, EXCHANGE);

    spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    spark.conf().set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", 1);
    spark.conf().set("spark.sql.adaptive.skewJoin.skewedPartitionFactor", 2);
    spark.conf().set("spark.sql.adaptive.advisoryPartitionSizeInBytes", 1000);
    RemoteManager.SKEW_SPLITS.set(0);
    String skewed = "SELECT count(*), sum(hash(t.*)) FROM t JOIN range(50) r ON k = r.id";
    assertSameRows(skewed, skewed, SORT, EXCHANGE);
    assertTrue(RemoteManager.SKEW_SPLITS.get() > 1);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void failsWhenRowsAreMissing(int lostFromEnd) {
    RemoteManager.client = new ClientSide();
    RemoteManager.lostFromEnd = lostFromEnd;
    var error =
        assertThrows(Exception.class, spark.sql("SELECT * FROM t ORDER BY k")::collectAsList);
    assertTrue(ExceptionUtils.getRootCauseMessage(error).contains("rows are missing"));
  }

  @Test
  void leavesTheExchangeToSparkWhenTheSettingIsOff() {
    spark.conf().set("spark.sortie.remoteShuffle", false);
    String sql = "SELECT * FROM t ORDER BY k, id";
    assertSameRows(sql, sql, SORT, "Exchange");
  }
}
