package dev.sortie.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.sortie.Sortie;
import java.io.IOException;
import java.util.List;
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
