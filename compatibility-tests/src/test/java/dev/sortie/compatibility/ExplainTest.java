package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.sortie.Sortie;
import dev.sortie.internal.config.Setting;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("every-spark")
class ExplainTest {
  private static final String QUERY =
      "SELECT id FROM range(9) WHERE id > (SELECT id FROM range(5) ORDER BY -id LIMIT 1)"
          + " ORDER BY id DESC";
  private static final String LINES =
      """
      Sort by id DESC NULLS LAST: %1$s
      Range exchange by id DESC NULLS LAST: %1$s
      Top 1 by -id ASC NULLS FIRST: %1$s\
      """;

  private final SparkSession spark = LocalSpark.underStrictKryo();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void listsTheSameSortsBeforeAndAfterTheyRun(boolean adaptive) {
    spark.conf().set("spark.sql.adaptive.enabled", adaptive);
    Dataset<Row> query = spark.sql(QUERY);
    assertEquals(LINES.formatted("taken by Sortie"), Sortie.explain(query));
    assertEquals("[[8], [7], [6], [5]]", query.collectAsList().toString());
    assertEquals(LINES.formatted("taken by Sortie"), Sortie.explain(query));
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE, Operators.TOP_K), Operators.of(query));
  }

  @Test
  void saysWhoPicksOneRowForEachKey() {
    String query =
        "SELECT k, %s FROM (SELECT id %% 3 k, hex(id) s, id FROM range(0, 9, 1, 2)) GROUP BY k";
    assertEquals(
        """
        One row for each k: taken by Sortie
        One row for each k, before the shuffle: taken by Sortie\
        """,
        Sortie.explain(spark.sql(query.formatted("max_by(s, id)"))));
    Map.of(
            "min_by(s, id), max_by(s, id)", "its functions may pick different rows",
            "first(s) IGNORE NULLS", "a function has FILTER or IGNORE NULLS",
            "max_by(s, 1 / id)", "a function's argument may be costly or fail")
        .forEach(
            (calls, why) -> {
              String told = Sortie.explain(spark.sql(query.formatted(calls)));
              assertTrue(told.contains("before the shuffle: left to Spark, because " + why), told);
            });
  }

  @Test
  void saysWhySortsAreLeft() {
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sortie.enabled", " False");
    Dataset<Row> query = spark.sql(QUERY);
    assertEquals(
        LINES.formatted("left to Spark, because spark.sortie.enabled is false"),
        Sortie.explain(query));
    spark.conf().set("spark.sortie.enabled", true);
    assertEquals(
        LINES.formatted(
            "left to Spark, because it was planned while spark.sortie.enabled was false"),
        Sortie.explain(query));
    assertEquals("No sorts.", Sortie.explain(spark.range(3)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "FORMATTED"})
  void sparksOwnExplainShowsSortieBeforeAnAdaptiveQueryRuns(String mode) {
    String plan = spark.sql("EXPLAIN " + mode + " " + QUERY).first().getString(0);
    assertTrue(plan.contains("isFinalPlan=false"), plan);
    assertEquals(
        List.of("SortieSort", "SortieTopK"),
        Pattern.compile("\\b(SortieSort|SortieTopK|Sort|TakeOrderedAndProject)\\b")
            .matcher(plan)
            .results()
            .map(MatchResult::group)
            .distinct()
            .sorted()
            .toList());
  }

  @Test
  void aSortThatIsLeftAfterAllRunsUnderSparksName() {
    Dataset<Row> query = spark.sql("SELECT id FROM range(9) ORDER BY id DESC");
    assertEquals(List.of(Operators.SORT, Operators.EXCHANGE), Operators.of(query));
    spark.conf().set("spark.sortie.enabled", false);
    assertEquals(9, query.collectAsList().size());
    assertEquals(List.of("Sort", Operators.EXCHANGE), Operators.of(query));
  }

  @Test
  void namesTheSortsThatNoPlanShows() {
    assertEquals(
        """
        Sort before repartition(3): left to Spark, because it is part of Spark's round-robin exchange
        sort_array(array(id, 1)): left to Spark, because it sorts within a value\
        """,
        Sortie.explain(spark.range(9).selectExpr("sort_array(array(id, 1L))").repartition(3)));
  }

  @Test
  void listsASubqueryOnce() {
    String top = "(SELECT id FROM range(5) ORDER BY -id LIMIT 1)";
    Dataset<Row> query = spark.sql("SELECT id + %1$s FROM range(9) WHERE id > %1$s".formatted(top));
    assertEquals("Top 1 by -id ASC NULLS FIRST: taken by Sortie", Sortie.explain(query));
    assertEquals(4, query.collectAsList().size());
    assertEquals("Top 1 by -id ASC NULLS FIRST: taken by Sortie", Sortie.explain(query));
  }

  @Test
  void explainsAWriteWithoutRunningIt() {
    String rows = "SELECT id, id % 2 p FROM range(9)";
    String create = "CREATE TABLE unwritten USING parquet PARTITIONED BY (p) AS " + rows;
    String taken =
        "Sort by p, if the write needs one: taken by Sortie\nParquet write, if it sorts: taken by Sortie";
    assertEquals(taken, Sortie.explain(spark.sql(rows).write().partitionBy("p")));
    assertEquals(taken, Sortie.explain(spark.sql("EXPLAIN " + create)));
    assertTrue(
        Sortie.explain(spark.sql(rows).write().format("Delta").partitionBy("p")).contains("left"));
    assertEquals(
        "Sort by p ASC NULLS FIRST: taken by Sortie",
        Sortie.explain(spark.sql(rows).sortWithinPartitions("p").writeTo("unwritten")));
    assertFalse(spark.catalog().tableExists("unwritten"));
    spark.sql(create + " WHERE id < 0");
    assertEquals(
        "Sort by p ASC NULLS FIRST: taken by Sortie\nParquet write: taken by Sortie",
        Sortie.explain(spark.sql("EXPLAIN INSERT INTO unwritten " + rows)));
    assertEquals(0, spark.table("unwritten").count());
  }

  @Test
  void sparkKnowsEachSettingAndItsDefault() {
    assertEquals("true", spark.conf().get("spark.sortie.enabled"));
    assertEquals(
        Setting.ALL.stream().map(Setting::key).sorted().toList(),
        spark.sql("SET -v").collectAsList().stream()
            .map(row -> row.getString(0))
            .filter(key -> key.startsWith(Setting.PREFIX))
            .toList());
    Setting.ALL.forEach(each -> spark.conf().set(each.key(), spark.conf().get(each.key())));
    assertEquals(4, spark.sql(QUERY).collectAsList().size());
  }

  @Test
  void aMistypedSettingOfTheSessionGetsOneWarning() throws IOException {
    spark.sql("SET spark.sortie.bakend=cpu");
    Sortie.explain(spark.sql(QUERY));
    spark.sql(QUERY).collectAsList();
    assertEquals(
        List.of("Sortie has no setting spark.sortie.bakend. Did you mean spark.sortie.backend?"),
        LocalSpark.warnings("bakend"));
  }
}
