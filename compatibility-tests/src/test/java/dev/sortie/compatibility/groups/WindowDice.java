package dev.sortie.compatibility.groups;

import dev.sortie.compatibility.plans.Dice;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Draws one window's keys, and then any number of functions and frames over them. */
final class WindowDice {
  private static final String NOISE = "xxhash64(id, 1)";

  /** Among them are those that round, and those that overflow in a prefix but not in all. */
  private static final List<String> SUMMED =
      List.of(
          "ints",
          "longs",
          "sparse",
          "spread",
          "doubles",
          "floats",
          "zeros",
          "amounts",
          "wide_amounts",
          "3",
          "tinyint(%s %% 128)",
          "%s DIV 64",
          "%s / 7e5 + sparse",
          "%s / pow(10, id %% 19)",
          "float(%s / 3e9)",
          "CAST(%s %% 100000 / 100 AS decimal(7, 2))",
          "CAST(nullif(%s %% 9, 0) / 8 AS decimal(11, 3))",
          "CAST(%s %% 1000000000000000000 AS decimal(18, 0))",
          "CAST(%s * 1e3BD AS decimal(26, 3))",
          "CAST(%s %% 1000 * 1e34BD AS decimal(38, 0))",
          "CAST(%s %% 1000 * 1e-36BD AS decimal(38, 36))",
          "make_ym_interval(0, int(%s %% 500000000))",
          "make_dt_interval(int(%s %% 1000), sparse)");

  /** A key, and then offsets that a {@code RANGE} over it takes, from the least. */
  private static final List<List<String>> RANGES =
      List.of(
          List.of("spread", "0", "1", "10"),
          List.of("ints", "1", "2", "2147483647"),
          List.of("longs", "1", "7", "30"),
          List.of("sparse", "1", "2"),
          List.of("doubles", "0.5", "1.5"),
          List.of("floats", "1", "2"),
          List.of("amounts", "0.01", "1.25"),
          List.of("CAST(spread / 4 AS decimal(30, 2))", "0.25", "3"),
          List.of("date_add(DATE '2024-01-20', spread)", "1", "30"),
          List.of("date_add(DATE '2024-01-20', spread)", "INTERVAL 1 MONTH", "INTERVAL 2 MONTHS"),
          // Clocks in Los Angeles go forward within these hours.
          List.of(
              "timestamp_seconds(1709942400 + 1800 * spread)",
              "INTERVAL 1 HOUR",
              "INTERVAL 24 HOURS"),
          List.of("timestamp_seconds(1709942400 + 1800 * spread)", "INTERVAL 1 DAY"),
          List.of("timestamp_seconds(1706572800 + 43200 * spread)", "INTERVAL 1 YEAR"),
          List.of("timestamp_seconds(1706572800 + 43200 * spread)", "INTERVAL 1 MONTH"),
          List.of("CAST(times AS timestamp_ntz)", "INTERVAL 1 SECOND", "INTERVAL 9 SECONDS"),
          List.of("make_ym_interval(0, spread)", "INTERVAL 1 MONTH", "INTERVAL 12 MONTHS"));

  private final Dice dice;
  private final List<SampleColumn> columns;
  private final String partition;
  private final String order;

  /** Empty unless the order is one key that takes offsets. */
  private final List<String> rangeOffsets;

  WindowDice(Dice dice, List<SampleColumn> columns) {
    this.dice = dice;
    this.columns = columns;
    String groups =
        some(dice.oneOf(0, 1, 1, 1, 2), () -> dice.percent(20) ? "id DIV 3" : ordered());
    partition = groups.isEmpty() ? "" : "PARTITION BY " + groups;
    List<String> range = dice.percent(40) ? dice.among(RANGES) : List.of();
    rangeOffsets = range.stream().skip(1).toList();
    order =
        range.isEmpty()
            ? some(dice.oneOf(1, 1, 2, 3), () -> directed(dice.percent(15) ? "-id" : ordered()))
            : directed(range.get(0));
  }

  String call() {
    String nulls = dice.oneOf("", " IGNORE NULLS");
    return switch (dice.between(0, 13)) {
      case 0 -> over(dice.oneOf("row_number()", "rank()", "dense_rank()"), "");
      case 1 -> over(dice.oneOf("ntile(1)", "ntile(7)", "percent_rank()", "cume_dist()"), "");
      case 2, 3 -> over(shift() + nulls, "");
      case 4 -> over("%s(%s)%s".formatted(dice.oneOf("first", "last"), any(), nulls), frame());
      case 5 -> over("nth_value(%s, %d)%s".formatted(any(), dice.oneOf(1, 2, 5), nulls), frame());
      case 6 -> over("count(%s)".formatted(dice.oneOf("*", any(), any() + ", " + any())), frame());
      case 7, 8 -> over("%s(%s)".formatted(dice.oneOf("min", "max"), ordered()), frame());
      default ->
          over(
              "%s(%s)"
                  .formatted(
                      dice.oneOf("sum", "sum", "sum", "avg", "avg", "try_sum", "try_avg"),
                      dice.among(SUMMED).formatted(NOISE)),
              frame());
    };
  }

  private String shift() {
    String function = dice.oneOf("lag", "lead");
    int offset = dice.oneOf(0, 1, 1, 1, 2, 5, -2, 300);
    if (dice.percent(75)) {
      return "%s(%s, %d)".formatted(function, any(), offset);
    }
    // Some Sparks fail on a default that is a column where the offset is larger than the group.
    return dice.oneOf("%s(words, %d, 'none')", "%s(amounts, %d, 0.5)", "%s(words, sign, lines)")
        .replace("sign", Integer.toString(Integer.signum(offset)))
        .formatted(function, offset);
  }

  String over(String function, String frame) {
    return "%s OVER (%s ORDER BY %s %s)".formatted(function, partition, order, frame);
  }

  String frame() {
    if (dice.percent(15)) {
      return "";
    }
    boolean isOfRows = dice.percent(rangeOffsets.isEmpty() ? 75 : 25);
    List<String> offsets = isOfRows ? List.of("1", "3", "11", "70") : rangeOffsets;
    List<String> edges = new ArrayList<>(List.of("CURRENT ROW"));
    for (String offset : offsets) {
      edges.add(0, offset + " PRECEDING");
      edges.add(offset + " FOLLOWING");
    }
    int one = dice.between(0, edges.size() - 1);
    int other = dice.between(0, edges.size() - 1);
    return "%s BETWEEN %s AND %s"
        .formatted(
            isOfRows ? "ROWS" : "RANGE",
            dice.percent(30) ? "UNBOUNDED PRECEDING" : edges.get(Math.min(one, other)),
            dice.percent(30) ? "UNBOUNDED FOLLOWING" : edges.get(Math.max(one, other)));
  }

  private String directed(String key) {
    return key + dice.oneOf("", "", " DESC", " NULLS LAST", " DESC NULLS FIRST");
  }

  private String any() {
    return dice.among(columns).toString();
  }

  private String ordered() {
    return dice.among(columns.stream().filter(SampleColumn::hasOrder).toList()).toString();
  }

  private static String some(int count, Supplier<String> next) {
    return Stream.generate(next).limit(count).collect(Collectors.joining(", "));
  }
}
