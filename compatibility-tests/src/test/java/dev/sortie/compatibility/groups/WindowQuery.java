package dev.sortie.compatibility.groups;

import dev.sortie.compatibility.plans.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A query of some window functions, and the settings that it runs under. */
record WindowQuery(String sql, Map<String, String> settings) implements DrawnQuery {
  /** Spark's node, which the drawn functions never need. */
  private static final Pattern SPARKS_WINDOW = Pattern.compile("(?m)^[ :+-]*Window ");

  static WindowQuery of(long seed, List<SampleColumn> columns) {
    Dice dice = new Dice(seed);
    String sql = sql(dice, columns);
    Map<String, String> settings = settings(dice);
    // Offsets are then calendar intervals, which only a timestamp takes.
    boolean isLegacy = sql.contains("timestamp_seconds") && dice.percent(30);
    settings.put("spark.sql.legacy.interval.enabled", Boolean.toString(isLegacy));
    return new WindowQuery(sql, settings);
  }

  @Override
  public Dataset<Row> in(SparkSession spark) {
    return spark.sql(sql);
  }

  @Override
  public boolean ranAsExpected(String plan) {
    return !SPARKS_WINDOW.matcher(plan).find()
        && (plan.contains("SortieWindow") || plan.contains("SortieRank"));
  }

  private static String sql(Dice dice, List<SampleColumn> columns) {
    WindowDice window = new WindowDice(dice, columns);
    List<String> calls = new ArrayList<>();
    for (int count = dice.oneOf(1, 2, 4, 6, 9); calls.size() < count; ) {
      calls.add(window.call() + " v" + calls.size());
    }
    boolean isLimited = dice.percent(8);
    if (isLimited) {
      calls.add(window.over(dice.oneOf("row_number()", "rank()", "dense_rank()"), "") + " place");
    }
    boolean isChained = dice.percent(10);
    String rows =
        "SELECT %s, %s FROM %s"
            .formatted(
                isChained ? "*" : dice.oneOf("id", "id", "id, words, wide_amounts, lines", "*"),
                String.join(", ", calls),
                dice.percent(20) ? FILES : ROWS);
    if (isLimited) {
      return "SELECT * FROM (%s) WHERE place <= %d".formatted(rows, dice.oneOf(1, 2, 7));
    }
    if (isChained) {
      // A second window over the same order, which reads the first one's rows through a projection
      String chained = window.over("last(struct(v0))", window.frame());
      return "SELECT *, %s FROM (%s)".formatted(chained, rows);
    }
    return rows + (dice.percent(10) ? " LIMIT " + dice.oneOf(1, 5, 40) : "");
  }

  private static Map<String, String> settings(Dice dice) {
    return new TreeMap<>(
        Map.of(
            "spark.sql.ansi.enabled", dice.oneOf("true", "false"),
            "spark.sql.adaptive.enabled", dice.oneOf("true", "false"),
            "spark.sql.shuffle.partitions", dice.oneOf("1", "1", "2", "3"),
            "spark.sql.session.timeZone", dice.oneOf("UTC", "America/Los_Angeles"),
            "spark.sortie.maxRunRows", dice.oneOf("7", "1000", "100000"),
            // Compiling a query's code takes longer than all else.
            "spark.sql.codegen.factoryMode", dice.percent(20) ? "FALLBACK" : "NO_CODEGEN"));
  }
}
